// Ask for news only when a redraw would disturb nobody.
(() => {
  const dash = (window.dash_clientside ??= {});
  const QUIET_MS = 3000;
  let touched = 0, isDragging = false;

  for (const type of ["keydown", "wheel", "pointerdown", "pointerup", "pointercancel"]) {
    const note = () => ((touched = Date.now()), (isDragging = type === "pointerdown"));
    window.addEventListener(type, note, { capture: true, passive: true });
  }

  const isBusy = () =>
    [...document.querySelectorAll('[role="dialog"], [data-portal] [role="listbox"], [role="menu"]')].some((own) => own.checkVisibility());

  dash.live = {
    poll: (tick) => (document.hidden || isDragging || Date.now() - touched < QUIET_MS || isBusy() ? dash.no_update : tick),
  };
})();
