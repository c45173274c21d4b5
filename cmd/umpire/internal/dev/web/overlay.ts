// `umpire dev` puts this first in each page. It reloads when another build runs, and covers the page with any error.
import { cover, isCovered, type Problem } from "./cover.ts";
import { onThrown } from "./thrown.ts";

/** As in proxy.go. */
interface Status {
  build: string;
  failure: Problem;
  fault: Problem;
  faults: number;
}

const RETRY_MS = 500;
const address = new URL((document.currentScript as HTMLScriptElement).src);
let faultsSeen = Number(address.searchParams.get("faults"));
let socket: WebSocket;

/** The places that have thrown. Each is shown once, since it may throw on every frame. */
const reported = new Set<string>();
/** The page's error that waits for its file and line. While one waits or is shown, others are taken to follow from it. */
let unexplained: string | undefined;

function takeStatus({ build, failure, fault, faults }: Status): void {
  if (build && build !== address.searchParams.get("build")) location.reload();
  else if (faults > faultsSeen) cover(fault);
  else if (failure.title) cover(failure);
  faultsSeen = faults;
}

function listen(): void {
  socket = new WebSocket(new URL("status", address).href.replace(/^http/, "ws"));
  socket.onopen = () => unexplained && socket.send(unexplained);
  socket.onclose = () => setTimeout(listen, RETRY_MS);
  socket.onmessage = ({ data }) => {
    const { status, explained } = JSON.parse(data) as { status?: Status; explained?: Problem };
    if (status) takeStatus(status);
    if (!explained) return;
    unexplained = undefined;
    if (!isCovered()) cover(explained);
  };
}

onThrown((thrown) => {
  const place = JSON.stringify(thrown.stack.length ? thrown.stack : thrown.message);
  if (unexplained || isCovered() || reported.has(place)) return;
  reported.add(place);
  unexplained = JSON.stringify(thrown);
  if (socket.readyState === WebSocket.OPEN) socket.send(unexplained);
});
listen();
