// Send dropped or chosen files straight from disk. dcc.Upload would hold them in memory, several times over.
(() => {
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const zone = (event) => event.target.closest?.("#data-drop");

  const send = (file) =>
    new Promise((done, failed) => {
      const limit = Number(document.getElementById("data-drop").dataset.limit);
      if (file.size > limit) return failed(`${file.name} passes the limit of ${limit / 1e9} GB. Use sensorsift import.`);
      const request = new XMLHttpRequest();
      request.open("PUT", `/upload?${new URLSearchParams({ name: file.name })}`);
      request.upload.onprogress = ({ loaded, total }) =>
        set("data-sending", { children: `Sending ${file.name}: ${Math.floor((100 * loaded) / total)}%` });
      request.onload = () => (request.status === 200 ? done(request.responseText) : failed(request.responseText));
      request.onerror = () => failed(`${file.name} could not be sent. Is it a folder, or the server away?`);
      request.send(file);
    });

  async function upload(files) {
    try {
      const tokens = [];
      for (const file of files) tokens.push(await send(file));
      set("data-sending", { children: files.map((file) => file.name).join(", ") });
      set("data-files", { data: tokens });
    } catch (message) {
      set("data-sending", { children: String(message) });
      set("data-files", { data: [] });
    }
  }

  document.addEventListener("click", (event) => {
    if (!zone(event)) return;
    const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    picker.onchange = () => upload([...picker.files]);
    picker.click();
  });
  for (const type of ["dragover", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!document.getElementById("data-drop")) return;
      event.preventDefault();
      if (type === "drop" && event.dataTransfer.files.length) upload([...event.dataTransfer.files]);
    });
  }
})();
