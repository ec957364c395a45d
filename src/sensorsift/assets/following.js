// The selection follows the user: each link in the masthead carries as much of it as its page can use.
(() => {
  const dash = (window.dash_clientside ??= {});
  const PERIOD = ["from", "to", "last"];
  const TAKES = {
    "/triage": [...PERIOD, "group", "asset", "sensors", "sensor"],
    "/trends": [...PERIOD, "group", "asset", "sensors", "sensor"],
    "/traces": [...PERIOD, "group", "asset", "plotted"],
    "/health": [...PERIOD, "asset", "sensor"],
    "/prepare": [...PERIOD, "group", "asset", "sensors", "plotted"],
  };
  // `sensors` narrows a page down, `sensor` is the one in view, and `plotted` is what /traces calls `sensors`.
  const kept = () => JSON.parse(sessionStorage.getItem("selection") ?? "{}");

  function read(path, query) {
    const before = kept();
    const now = { ...before, ...Object.fromEntries(TAKES[path].map((name) => [name, query.getAll(name).filter(Boolean)])) };
    if (path === "/traces") {
      now.plotted = query.getAll("sensors");
      if (!now.plotted.includes(before.sensor?.[0])) now.sensor = now.plotted.filter((name) => !/[*?]/.test(name)).slice(0, 1);
    } else if (path === "/prepare") {
      now.plotted = before.plotted;
      if (String(now.sensors) === String(before.plotted)) now.sensors = before.sensors;
    } else {
      now.plotted = now.sensor.length && before.plotted?.includes(now.sensor[0]) ? before.plotted : now.sensor;
    }
    return now;
  }

  function link(path, selection) {
    const query = new URLSearchParams();
    for (const name of TAKES[path] ?? []) for (const value of selection[name] ?? []) query.append(name, value);
    const plotted = query.getAll("plotted");
    query.delete("plotted");
    const names = path === "/traces" && !plotted.length ? selection.sensors : query.has("sensors") ? [] : plotted;
    for (const name of names ?? []) query.append("sensors", name);
    return query.size ? `${path}?${query}` : path;
  }

  dash.following = {
    links(search, pathname) {
      if (pathname in TAKES) sessionStorage.setItem("selection", JSON.stringify(read(pathname, new URLSearchParams(search))));
      // The link to the page in view starts it afresh.
      return dash.callback_context.outputs_list.map(({ id }) => (id.page === pathname ? id.page : link(id.page, kept())));
    },
  };
})();
