// What all graphs over time do.
(window.dash_clientside ??= {}).graphs = {
  // The range to fetch in detail. A reset, or a new selection, means the whole period.
  zoom(change) {
    const dash = window.dash_clientside;
    const byUser = dash.callback_context.triggered.every((input) => input.prop_id.endsWith(".relayoutData"));
    const id = dash.callback_context.inputs_list[0].id;
    if (byUser && !document.querySelector(`#${id} .js-plotly-plot`)?.layout?.xaxis?.tickvals) return dash.no_update; // not over time
    if (!byUser || change?.["xaxis.autorange"] || change?.["xaxis.range"]) return null;
    return change?.["xaxis.range[0]"] ? [change["xaxis.range[0]"], change["xaxis.range[1]"]] : dash.no_update;
  },
};
