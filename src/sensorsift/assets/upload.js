// Send dropped or chosen files straight from disk. dcc.Upload would hold them in memory, several times over.
(() => {
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  // A page has one zone, NAME-drop. Progress goes to NAME-sending, and the files' tokens to NAME-files.
  const zone = () => document.querySelector(".drop");
  const part = (name) => zone().id.replace(/drop$/, name);

  const send = (file) =>
    new Promise((done, failed) => {
      const { limit, remedy = "Use sensorsift import." } = zone().dataset, sending = part("sending");
      if (file.size > limit) return failed(`${file.name} passes the limit of ${limit / 1e9} GB. ${remedy}`);
      const request = new XMLHttpRequest();
      request.open("PUT", `/upload?${new URLSearchParams({ name: file.name })}`);
      request.upload.onprogress = ({ loaded, total }) =>
        set(sending, { children: `Sending ${file.name}: ${Math.floor((100 * loaded) / total)}%` });
      request.onload = () => (request.status === 200 ? done(request.responseText) : failed(request.responseText));
      request.onerror = () => failed(`${file.name} could not be sent. Is it a folder, or the server away?`);
      request.send(file);
    });

  async function upload(files) {
    const [sending, store] = ["sending", "files"].map(part);
    try {
      const tokens = [];
      for (const file of files) tokens.push(await send(file));
      set(sending, { children: files.map((file) => file.name).join(", ") });
      set(store, { data: tokens });
    } catch (message) {
      set(sending, { children: String(message) });
      set(store, { data: [] });
    }
  }

  function choose(take, settings) {
    const picker = Object.assign(document.createElement("input"), { type: "file", ...settings });
    picker.onchange = () => take([...picker.files]);
    picker.click();
  }

  // A recipe is small, and a viewer may open one, so it goes to the page as text. The server refuses a larger one.
  const openRecipe = async ([file]) => set("prepare-opened", { data: { name: file.name, text: await file.slice(0, 2e6).text() } });
  (window.dash_clientside ??= {}).files = { openRecipe: (clicks) => void (clicks && choose(openRecipe, { accept: ".toml" })) };

  document.addEventListener("click", (event) => event.target.closest?.(".drop") && choose(upload, { multiple: true }));
  for (const type of ["dragover", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!zone()) return;
      event.preventDefault();
      if (type === "drop" && zone().offsetParent && event.dataTransfer.files.length) upload([...event.dataTransfer.files]);
    });
  }
})();
