// The address holds the selection. A control with the id {param: name} or {flag: name} writes to it, and the
// server answers with what each control is to show.
(() => {
  const dash = (window.dash_clientside ??= {});

  // Changing a parameter makes these others stale.
  const STALE = {
    last: ["from", "to", "round"],
    from: ["last", "round"],
    to: ["last", "round"],
    group: ["asset", "sensors", "sensor", "round"],
    asset: ["round"],
    step: ["window", "round"],
    window: ["round"],
    afresh: ["round"],
    earlier: ["earlier_from"],
    earlier_from: ["earlier"],
    "/health?asset": ["healthy_from", "healthy_to", "method"],
    "/prepare?ready": ["steps", "at", "column"],
    "/traces?group": ["asset"],
    "/trends?sensor": ["driver", "covariate", "window", "rated", "eta3", "rule"],
  };
  const asList = (value) => (value === true ? ["1"] : [value].flat().filter((item) => item || item === 0).map(String));
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  let shown = {}, sent = {};

  function go(changes) {
    if (Date.now() - dash.address.leftAt < 500) return; // a link within a clicked row wins
    const query = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      const stale = STALE[location.pathname + "?" + name] ?? STALE[name];
      for (const other of stale ?? []) query.delete(other);
      query.delete(name);
      for (const item of asList(value)) query.append(name, item);
      // A round brings its own features, unless the address says "none chosen".
      if (!query.has(name) && name === "features" && query.has("round")) query.set(name, "");
    }
    dash.set_props("address", { search: `?${query}` });
  }

  function show(controls) {
    for (const [name, props] of Object.entries(controls ?? {})) {
      const id = "checked" in props ? { flag: name } : { param: name };
      if (!dash_component_api.getLayout(id)?.props?.id) continue; // an answer for the page before
      const value = "value" in props || "checked" in props ? asList(props.value ?? props.checked) : undefined;
      // Every update costs the browser a render, which would hold up the plot.
      if (Object.keys(props).length === 1 && value && same(value, shown[name])) continue;
      // Nor may a redraw for new readings undo what the user is typing.
      if (same(props, sent[name]) && (!value || same(value, shown[name]))) continue;
      sent[name] = props;
      if (value) shown[name] = value;
      // A list drops a value that it does not offer, which would hide the page's word on what is wrong.
      const offered = new Set(props.data?.map((own) => own.value ?? own));
      const strays = props.data && value ? value.filter((own) => !offered.has(own)) : [];
      dash.set_props(id, strays.length ? { ...props, data: [...props.data, ...strays] } : props);
    }
  }

  dash.address = {
    go,
    show,
    answer: () => dash.callback_context.triggered.forEach(({ value }) => show(value)),

    path(pathname) {
      if (pathname === dash.address.current) return dash.no_update;
      (shown = {}), (sent = {});
      for (const link of document.querySelectorAll("nav a")) link.classList.toggle("current", link.pathname === pathname);
      return (dash.address.current = pathname);
    },

    part(search, names, before) {
      const query = new URLSearchParams(search);
      const part = Object.fromEntries(names.filter((n) => query.has(n)).map((n) => [n, query.getAll(n)]));
      return same(part, before) ? dash.no_update : part;
    },

    change() {
      for (const { id, value } of dash.callback_context.inputs_list.flat()) {
        const name = id.param ?? id.flag;
        if (!(name in shown) || same(shown[name], asList(value))) continue;
        shown[name] = asList(value);
        go(name === "from" || name === "to" ? { from: shown.from, to: shown.to } : { [name]: value });
      }
    },

    toSensor: (cell) => void (cell && go({ sensor: cell.rowId })),

    fetch: (href) => void (href && Object.assign(document.createElement("a"), { href, download: "" }).click()),

    copy(clicks) {
      if (!clicks) return;
      const tell = (message) => dash.set_props("messages", { sendNotifications: [{ action: "show", message }] });
      navigator.clipboard.writeText(location.href).then(() => tell("Link copied."), () => tell(location.href));
    },
  };

  (window.dashMantineFunctions ??= {}).optionWithMeaning = ({ option, checked }) =>
    React.createElement(
      "div",
      null,
      React.createElement("b", null, `${checked ? "✓ " : ""}${option.label} `),
      React.createElement("small", null, option.meaning),
    );
})();
