// The selection follows the user: each link in the masthead carries as much of it as its page can use.
(() => {
  const dash = (window.dash_clientside ??= {});
  const PERIOD = ["from", "to", "last"];
  const SCOPE = [...PERIOD, "group", "asset", "sensors"];
  // `sensors` narrows a page down, `sensor` is the one in view, and `plotted` is what /traces calls `sensors`.
  const TAKES = {
    "/triage": [...SCOPE, "sensor"],
    "/trends": [...SCOPE, "sensor"],
    "/traces": [...PERIOD, "group", "asset"],
    "/health": [...PERIOD, "asset", "sensor"],
    "/prepare": [...SCOPE, "ready", "steps"],
  };
  const SHORTEST_TREND_DAYS = 14;
  const kept = () => JSON.parse(sessionStorage.getItem("selection") ?? "{}");
  const scopeOf = (selection) => JSON.stringify(SCOPE.map((name) => selection[name] ?? []));

  // A day that was chosen for triage would hide every trend.
  function suitsTrends({ from: [from] = [], to: [to] = [], last: [last] = [] }) {
    const days = from ? ((to ? Date.parse(to) : Date.now()) - Date.parse(from)) / 864e5 : /d$/.test(last) ? parseFloat(last) : 0;
    return !(from || last) || days >= SHORTEST_TREND_DAYS;
  }

  function read(path, query) {
    const before = kept();
    const isValid = (name, value) => value && !(["from", "to"].includes(name) && isNaN(Date.parse(value)));
    let names = TAKES[path];
    if (query.has("round")) names = ["sensor"]; // it pins a period that the user did not choose
    if (path === "/trends" && !suitsTrends(before) && !PERIOD.some((name) => query.has(name))) {
      names = names.filter((name) => !PERIOD.includes(name));
    }
    const now = { ...before, ...Object.fromEntries(names.map((name) => [name, query.getAll(name).filter((own) => isValid(name, own))])) };
    if (path === "/triage") now.round = query.has("round") && { scope: scopeOf(now), search: String(query) };
    if (path === "/traces") {
      now.plotted = query.getAll("sensors");
      if (!now.plotted.includes(before.sensor?.[0])) now.sensor = now.plotted.filter((name) => !/[*?]/.test(name)).slice(0, 1);
    } else if (names.includes("sensor") && !before.plotted?.includes(now.sensor[0])) now.plotted = now.sensor;
    return now;
  }

  function link(path, selection) {
    if (path === "/triage" && selection.round?.scope === scopeOf(selection)) return `${path}?${selection.round.search}`;
    const query = new URLSearchParams();
    const names = (TAKES[path] ?? []).filter((name) => path !== "/trends" || !PERIOD.includes(name) || suitsTrends(selection));
    for (const name of names) for (const value of selection[name] ?? []) query.append(name, value);
    if (path === "/traces") {
      for (const name of selection.plotted?.length ? selection.plotted : (selection.sensors ?? [])) query.append("sensors", name);
    }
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
