// `umpire dev` adds this to each page. It reloads when another build runs, and covers the page with any error.

interface Status {
  build: string;
  title: string;
  error: string;
}

const RETRY_MS = 500;
const loaded = new URL(import.meta.url).searchParams.get("build");

const cover = document.createElement("pre");
cover.id = "umpire-dev-error";
cover.role = "alert";
cover.style.cssText = `all: initial; position: fixed; inset: 0; z-index: 2147483647; padding: 32px; overflow: auto;
  background: #17090bf2; color: #ffd9d9; font: 15px/1.5 ui-monospace, monospace; white-space: pre-wrap; user-select: text`;

function show({ build, title, error }: Status): void {
  if (build && build !== loaded) location.reload();
  else if (!error) cover.remove();
  else {
    cover.textContent = `${title}\n\n${error}\n\nSave a change to try again.`;
    document.body.append(cover);
    document.exitPointerLock?.();
  }
}

function listen(): void {
  const socket = new WebSocket(new URL("status", import.meta.url).href.replace(/^http/, "ws"));
  socket.onmessage = ({ data }) => show(JSON.parse(data) as Status);
  socket.onclose = () => setTimeout(listen, RETRY_MS);
}

listen();
