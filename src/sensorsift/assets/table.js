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
