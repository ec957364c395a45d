// Formatters and the look of all tables.
Object.assign((window.dashAgGridFunctions ??= {}), {
  showNumber(value) {
    if (value == null) return "";
    const size = Math.abs(value);
    if (size >= 1e7 || (size && size < 1e-3)) return value.toExponential(2);
    return value.toLocaleString("en", size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });
  },

  showShare: (value) => (value == null ? "" : `${Math.floor(100 * value)}%`),

  naturalOrder: new Intl.Collator("en", { numeric: true }).compare,

  siftTheme: (theme) =>
    theme.withParams({
      fontFamily: "inherit",
      fontSize: 12,
      spacing: 4,
      wrapperBorderRadius: 4,
      backgroundColor: "var(--surface)",
      foregroundColor: "var(--mantine-color-text)",
      accentColor: "var(--accent)",
      browserColorScheme: "inherit",
    }),
});

// A sensor's name leads to its page. Where a click on the row already does something, an arrow beside it does.
(window.dashAgGridComponentFunctions ??= {}).SensorLink = ({ value, beside }) => {
  const search = `?${new URLSearchParams({ sensors: value })}`;
  const follow = (event) => {
    window.dash_clientside.address.leftAt = Date.now();
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    window.dash_clientside.set_props("address", { pathname: "/traces", search });
  };
  const props = { href: `/traces${search}`, onClick: follow, "aria-label": `Open ${value}` };
  if (!beside) return React.createElement("a", props, value);
  return React.createElement("span", null, React.createElement("a", { ...props, className: "beside" }, "↗"), React.createElement("span", null, value));
};

(window.dash_clientside ??= {}).table = {
  filter: (text, id) => void dash_ag_grid.getApiAsync(id).then((grid) => grid.setGridOption("quickFilterText", text)),
};
