const byId = (id) => document.getElementById(id);
let photo = null;
let request = new AbortController();

function say(text, failed = false) {
  byId("status").textContent = text;
  byId("status").className = failed ? "bad" : "";
}

// A new request cancels the one before it, whose reply would show the wrong photo.
async function send(route, onReply) {
  request.abort();
  const { signal } = (request = new AbortController());
  try {
    const limit = Number(byId("file").dataset.maxBytes);
    if (photo.size > limit) throw new Error(`the upload is above the limit of ${limit >> 20} MB`);
    const body = new FormData();
    body.append("upload", photo);
    const token = byId("token").value.trim();
    const headers = token ? { Authorization: `Token ${token}` } : {};
    const reply = await fetch(route, { method: "POST", body, headers, signal });
    if (reply.status === 401) throw new Error("type the server's token above");
    if (!reply.ok) throw new Error((await reply.json().catch(() => ({}))).error ?? reply.status);
    await onReply(reply);
  } catch (error) {
    if (!signal.aborted) say(`${photo.name}: ${error.message}`, true);
  }
}

function draw(tag, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return byId("photo").appendChild(shape);
}

function show({ width, height, preview, plates, milliseconds }) {
  const rows = byId("plates").tBodies[0];
  const size = Math.max(width, height) / 28;
  rows.replaceChildren();
  byId("photo").replaceChildren();
  byId("photo").setAttribute("viewBox", `0 0 ${width} ${height}`);
  draw("image", { href: preview, width, height });
  for (const { text, confidence, layout, box, corners } of plates) {
    draw("polygon", { points: corners.join(" ") });
    const margin = 0.35 * size * text.length;
    const x = Math.min(Math.max(box.x + box.w / 2, margin), width - margin);
    const y = box.y > 1.5 * size ? box.y - size / 3 : Math.min(box.y + box.h + size, height - size / 4);
    draw("text", { x, y, "font-size": size }).textContent = text;
    const row = rows.insertRow();
    Object.assign(row.insertCell(), { textContent: text, className: "plate" });
    Object.assign(row.insertCell(), { textContent: confidence.toFixed(2), className: "number" });
    row.insertCell().textContent = layout;
  }
  byId("plates").hidden = !plates.length;
  byId("result").hidden = false;
  const count = ["no plate", "1 plate"][plates.length] ?? `${plates.length} plates`;
  say(`${photo.name}: ${count} read, in ${Math.ceil(milliseconds)} ms`);
}

function read(file) {
  if (!file) return;
  photo = file;
  byId("result").hidden = byId("steps").hidden = true;
  say(`Reading ${file.name}…`);
  send("v1/recognize?preview=true", async (reply) => show(await reply.json()));
}

function explain() {
  say(`Drawing the steps for ${photo.name}…`);
  send("v1/explain", async (reply) => {
    const steps = byId("steps");
    URL.revokeObjectURL(steps.src);
    steps.src = URL.createObjectURL(await reply.blob());
    steps.hidden = false;
    steps.scrollIntoView();
    say(`${photo.name}: the steps are below`);
  });
}

byId("explain").addEventListener("click", explain);
byId("token").addEventListener("change", () => read(photo));
byId("file").addEventListener("change", ({ target }) => {
  read(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
});
document.addEventListener("paste", (event) => read(event.clipboardData.files[0]));
document.addEventListener("drop", (event) => read(event.dataTransfer.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
  });
}
