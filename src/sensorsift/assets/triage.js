// Hovering and picking on the plane, all in the browser.
(() => {
  const dash = (window.dash_clientside ??= {});
  const DOUBLE_CLICK_MS = 500;
  const TRACE_DELAY_MS = 120;
  const GAP = 255;
  let scope, listed = [], lastClick = {}, traceTimer;

  const element = (type, props, ...children) => ({
    namespace: "dash_html_components",
    type,
    props: { ...props, children: children.length ? children : undefined },
  });
  const setPicked = (value) => dash.set_props("triage-picked", { value });
  const escape = (text) => text.replace(/[&<>]/g, (c) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[c]);
  const namesOf = (event, view) => (event?.points ?? []).map((p) => view.names[p.customdata]).filter(Boolean);

  function sparkline(encoded) {
    const levels = Array.from(atob(encoded), (c) => c.charCodeAt(0));
    const path = levels.map((level, i) =>
      level === GAP ? "" : `${i && levels[i - 1] !== GAP ? "L" : "M"}${i} ${254 - level}`,
    );
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -8 ${levels.length} 270" preserveAspectRatio="none">
      <path d="${path.join("")}" fill="none" stroke="#3b82c4" stroke-width="1.3" vector-effect="non-scaling-stroke"/></svg>`;
    return element("Img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: "" });
  }

  function placesOf(names, view) {
    const wanted = new Set(names);
    const places = { x: [], y: [] };
    for (const trace of view.figure.data) {
      trace.customdata?.forEach((index, i) => {
        if (wanted.has(view.names[index])) places.x.push(trace.x[i]), places.y.push(trace.y[i]);
      });
    }
    return places;
  }

  dash.triage = {
    // A new period, group or round clears the checklist. A new colour or feature keeps it.
    start(view, search) {
      if (!location.pathname.startsWith("/triage")) return; // the address changes before the page does
      const query = new URLSearchParams(location.search);
      dash.address.show({
        sensor: { value: query.get("sensor") },
        colour: { value: query.get("colour") },
        ...Object.fromEntries(["arrows", "density", "hull", "paths"].map((name) => [name, { checked: query.has(name) }])),
      });
      if (!view?.figure) return;
      if (view.scope !== scope && listed.length) (listed = []), setPicked([]);
      scope = view.scope;
      // New readings redraw the plane at the same address, and leave the sensor in view.
      const frame = document.getElementById("triage-body");
      if (frame?.dataset.address === location.search) return;
      if (frame) frame.dataset.address = location.search;
      dash.set_props("triage-focus", { data: search?.sensor?.[0] ?? view.leader });
    },

    draw(view, picked, search) {
      if (!view?.figure) return dash.no_update;
      const { data, layout } = structuredClone(view.figure);
      const marker = { symbol: "x-thin-open", size: 10, color: "#d9434e", line: { width: 2 } };
      const crosses = { type: "scatter", mode: "markers", hoverinfo: "skip", showlegend: false, marker };
      const [name] = search?.sensor ?? [];
      const found = placesOf([name], view);
      const label = found.x.map((x, i) => ({ x, y: found.y[i], text: `<b>${escape(name)}</b>`, arrowcolor: "#e8710a", ay: -26 }));
      return {
        data: [...data, { ...crosses, ...placesOf(picked, view) }],
        layout: { ...layout, annotations: [...(layout.annotations ?? []), ...label], selections: [], selectionrevision: Date.now() },
      };
    },

    hover(event, view, previews) {
      clearTimeout(traceTimer);
      const [name] = view?.figure ? namesOf(event, view) : [];
      const preview = name && previews && Object.hasOwn(previews, name) && previews[name];
      if (name) traceTimer = setTimeout(() => dash.set_props("triage-focus", { data: name }), TRACE_DELAY_MS);
      if (!preview) return dash.set_props("triage-preview", { children: null, style: {} });
      const [about, spark, reasons] = preview;
      const rows = reasons.map(([title, own, usual]) =>
        element("Div", {}, `${title} `, element("B", {}, own), element("Small", {}, ` usual ${usual}`)),
      );
      const { x0, y0 } = event.points[0].bbox;
      const frame = document.querySelector(".card.plane");
      const side = x0 > frame.clientWidth / 2 ? { right: frame.clientWidth - x0 + 12 } : { left: x0 + 22 };
      dash.set_props("triage-preview", {
        style: { display: "block", top: Math.max(y0 - 70, 36), ...side },
        children: [
          element("H3", {}, name),
          element("Small", {}, about),
          sparkline(spark),
          ...(rows.length ? rows : [element("Small", {}, "No feature stands out.")]),
        ],
      });
    },

    pick(click, lasso, view, picked) {
      if (!view?.figure) return;
      const [name] = namesOf(click, view);
      if (name) {
        const repeated = name === lastClick.name && Date.now() - lastClick.at < DOUBLE_CLICK_MS;
        lastClick = { name, at: Date.now() };
        if (!repeated) setPicked(picked.includes(name) ? picked.filter((n) => n !== name) : [...picked, name]);
      } else if (lasso?.points?.length) {
        setPicked([...new Set([...picked, ...namesOf(lasso, view)])]);
      } else return;
      dash.set_props("triage-plane", { clickData: null, selectedData: null });
    },

    // An unticked sensor stays listed, so that a slip is easy to mend.
    listPicked(picked) {
      listed = [...new Set([...listed, ...picked])];
      const wanted = new Set(picked);
      dash_ag_grid.getApiAsync("triage-table").then((grid) => {
        grid.forEachNode((node) => node.isSelected() !== wanted.has(node.id) && node.setSelected(wanted.has(node.id)));
      }, () => {});
      const boxes = listed.map((name) => ({ namespace: "dash_mantine_components", type: "Checkbox", props: { label: name, value: name, size: "xs", mb: 6 } }));
      return [boxes, picked.length ? `To exclude (${picked.length})` : "To exclude", !picked.length];
    },

    find() {
      const cell = dash.callback_context.triggered[0].value;
      if (!cell || cell.colId.startsWith("ag-Grid")) return;
      dash.set_props("triage-modal", { opened: false });
      dash.address.go({ sensor: cell.rowId });
    },
  };

  (window.dashAgGridFunctions ??= {}).pickedInTable = ({ api, source }) => {
    if (["checkboxSelected", "spaceKey"].includes(source)) setPicked(api.getSelectedNodes().map((node) => node.id));
  };
})();
