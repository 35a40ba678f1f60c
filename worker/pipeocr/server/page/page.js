// Recognised text enters the page only through textContent and value, so it is never markup.

const $ = (id) => document.getElementById(id);
const megabytes = (bytes) => `${+(bytes / 2 ** 20).toPrecision(3)} MB`;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

// The server's own messages are for programmers, and name its fields and limits.
const LIMITS = {
  max_input_bytes: (allowed) => `This file is larger than the ${megabytes(allowed)} that this server takes.`,
  max_pixels: (allowed) => `This page has more than the ${allowed / 1e6} megapixels that this server reads.`,
  max_side: (allowed) => `This page is longer than the ${allowed.toLocaleString()} pixels that this server reads.`,
};
const FAILURES = {
  resource_limit_exceeded: "This file has more in it than this server is set to read.",
  busy: "The server is busy. Try again in a moment.",
  deadline_exceeded: "This took longer than the server allows.",
  unauthorized: "That token is not right.",
};

let file;
let page = 0;
let reading = new AbortController();
let exporting = new AbortController();

function open(chosen) {
  if (!chosen) return;
  file = chosen;
  exporting.abort();
  $("password").value = "";
  $("ask-password").hidden = $("pages").hidden = true;
  read(0);
}

async function read(number) {
  reading.abort();
  reading = new AbortController();
  turnTo(number);
  clear();
  $("status").textContent = file.name;
  const largest = Number($("file").dataset.largest);
  if (file.size > largest) return fail(LIMITS.max_input_bytes(largest));
  if (!$("ask-token").hidden && !$("token").value) return $("token").focus();
  $("status").textContent = `Reading ${file.name}…`;
  const { signal } = reading;
  const preview = await post("ocr/preview", { page }, signal, (response) => response.json());
  if (preview) show(preview);
  else if (!signal.aborted) $("status").textContent = file.name;
}

async function download(consent = {}) {
  const format = $("format").value;
  exporting = new AbortController();
  $("download").disabled = true;
  $("error").hidden = true;
  $("done").textContent = "Preparing the download…";
  const fields = format === "overlay" ? { format, page } : { format, ...consent };
  const made = await post("ocr/export", fields, exporting.signal, async (response) => ({
    suffix: response.headers.get("Content-Disposition").match(/(\..*)"/)[1],
    blob: await response.blob(),
  }));
  $("download").disabled = $("figure").hidden;
  $("done").textContent = made?.blob.size === 0 ? "Nothing of that kind was found." : "";
  if (!made?.blob.size) return;
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(made.blob),
    download: file.name + made.suffix,
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

async function copy() {
  $("text").select();
  try {
    await navigator.clipboard.writeText($("text").value);
    $("done").textContent = "Copied";
  } catch {
    // That interface can be refused, and exists only on localhost and over HTTPS.
    const copied = document.execCommand("copy");
    $("done").textContent = copied ? "Copied" : "The browser refused. The text is selected: copy it yourself.";
  }
}

/** What `take` makes of the answer, or nothing once the failure has been shown. */
async function post(route, fields, signal, take) {
  const body = new FormData();
  for (const entry of Object.entries({ ...fields, password: $("password").value, file })) body.append(...entry);
  const headers = $("token").value ? { Authorization: `Bearer ${$("token").value.trim()}` } : {};
  try {
    const response = await fetch(route, { method: "POST", body, headers, signal });
    if (response.ok) return await take(response);
    refused(await response.json());
  } catch {
    if (!signal.aborted) fail("The server did not answer. Check that it is still running.");
  }
}

function refused({ code, error, limit, allowed }) {
  if (error.includes("break_signatures")) {
    $("ask-signature").hidden = false;
    return $("unsigned").focus();
  }
  const secret = { unauthorized: "token", encrypted_document: "password" }[code];
  if (secret) {
    const isFirstAsking = !$(secret).value;
    $(`ask-${secret}`).hidden = false;
    $(secret).value = "";
    $(secret).focus();
    if (isFirstAsking) return;
  }
  fail(LIMITS[limit]?.(allowed) ?? FAILURES[code] ?? sentence(error));
}

function fail(message) {
  $("error").textContent = message;
  $("error").hidden = false;
  $("error").scrollIntoView({ block: "nearest" });
}

function clear() {
  $("figure").hidden = $("error").hidden = $("warnings").hidden = $("ask-signature").hidden = true;
  $("hint").hidden = false;
  $("text").value = $("done").textContent = "";
  $("copy").disabled = $("download").disabled = true;
}

function turnTo(number) {
  page = number;
  $("page").value = page + 1;
  $("previous").disabled = page === 0;
  $("next").disabled = page + 1 >= Number($("page").max);
}

function show({ result, picture }) {
  const lines = result.blocks.flatMap((block) => block.lines);
  $("status").textContent = `${file.name}: ${lines.length ? counted(lines.length, "line") : "no text was found"}`;
  $("text").value = result.text;
  $("copy").disabled = !result.text;
  $("download").disabled = false;

  $("count").textContent = $("page").max = result.page_count;
  $("pages").hidden = result.page_count === 1;
  turnTo(result.page);

  $("warnings").replaceChildren(
    ...result.warnings.map(({ message }) => Object.assign(document.createElement("li"), { textContent: `${message}.` })),
  );
  $("warnings").hidden = !result.warnings.length;
  $("key-warned").hidden = !result.warnings.some(({ quads }) => quads.length);

  $("picture").setAttribute("viewBox", `0 0 ${result.width} ${result.height}`);
  $("picture").style.maxWidth = `${result.width}px`;
  $("image").setAttribute("href", `data:image/png;base64,${picture}`);
  $("boxes").replaceChildren();
  for (const line of lines) outline(line.quad, `${line.text} (${line.confidence.toFixed(2)})`, "read");
  for (const { quads, message } of result.warnings) for (const quad of quads) outline(quad, message, "warned");
  $("hint").hidden = true;
  $("figure").hidden = false;
  $("stage").scrollTop = 0;
}

function outline(quad, label, kind) {
  const make = (name) => document.createElementNS($("picture").namespaceURI, name);
  const polygon = $("boxes").appendChild(make("polygon"));
  polygon.setAttribute("points", quad.join(" "));
  polygon.setAttribute("class", kind);
  polygon.appendChild(make("title")).textContent = label;
}

$("choose").onclick = () => $("file").click();
$("file").onchange = () => {
  open($("file").files[0]);
  $("file").value = "";
};
$("previous").onclick = () => read(page - 1);
$("next").onclick = () => read(page + 1);
$("page").onchange = () => read(Math.min(Math.max(Math.round($("page").value), 1), $("page").max) - 1);
$("copy").onclick = copy;
$("download").onclick = () => download();
$("ask-token").onsubmit = $("ask-password").onsubmit = (event) => {
  event.preventDefault();
  event.target.hidden = true;
  if (file) read(page);
};
$("ask-signature").onsubmit = (event) => {
  event.preventDefault();
  event.target.hidden = true;
  $("format").value = "pdf";
  download({ break_signatures: true });
};
document.onpaste = (event) => open(event.clipboardData.files[0]);
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  open(event.dataTransfer.files[0]);
};
