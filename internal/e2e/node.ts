// A player under Node, as docs/client.md has it.
import { onTestFinished } from "vitest";
import WebSocket from "ws";
import { type JoinOptions, join, type Room } from "../../client/src/index.ts";

/** Joins a room for the length of the test. */
export async function joinFromNode(url: string, options: JoinOptions): Promise<Room> {
  const room = await join(url, { ...options, socket: (url, protocol) => new WebSocket(url, protocol) });
  onTestFinished(() => room.leave());
  return room;
}
