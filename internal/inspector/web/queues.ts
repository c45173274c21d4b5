import { type Queues, request } from "./api.ts";
import { byId, table, write } from "./dom.ts";
import { age } from "./format.ts";

export async function refreshQueues(): Promise<void> {
  const { queues, passes, passSeconds } = await request<Queues>("queues");
  const pass = passes ? ` · a pass has taken ${((passSeconds / passes) * 1000).toFixed(1)} ms on average` : "";
  write(byId("queue-note"), `this server's share${pass}`);
  table(byId("queue-list"), Object.entries(queues ?? {}), ([name]) => name, {
    Queue: ([name]) => name,
    "#Waiting": ([, q]) => `${q.waiting}`,
    "#Longest wait": ([, q]) => (q.waiting ? age(q.longestSeconds) : ""),
    "#Seats to backfill": ([, q]) => `${q.freeSeats}`,
    "#Players matched": ([, q]) => `${q.matched}`,
    "#Mean wait": ([, q]) => (q.matched ? age(q.waitSeconds / q.matched) : ""),
    "#Matches made": ([, q]) => `${q.matches}`,
  });
}
