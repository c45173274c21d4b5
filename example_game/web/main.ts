// Joins a room, connects the parts of the page to it, and runs the frame loop.

import { Cheats } from "./cheats.ts";
import { Camera } from "./draw/camera.ts";
import { Scene } from "./draw/scene.ts";
import { join } from "./gen/paint.js";
import { withStatus } from "./gen/sdk/status.js";
import { Input } from "./input.ts";
import { Link } from "./link.ts";
import { Player } from "./player.ts";
import { watchRound } from "./replay.ts";
import { setUpSound } from "./sound.ts";
import { setUpChat } from "./ui/chat.ts";
import { setUpCinema } from "./ui/cinema.ts";
import { element } from "./ui/dom.ts";
import { Hud } from "./ui/hud.ts";
import { setUpLeaders } from "./ui/leaders.ts";
import { Panel } from "./ui/panel.ts";
import { roomInAddress, setUpRooms } from "./ui/rooms.ts";
import { watchStatus } from "./ui/status.ts";
import { showWallhack } from "./ui/wallhack.ts";

async function play(): Promise<void> {
  const link = new Link();
  const cheats = new Cheats();
  const options = { ...roomInAddress(), socket: link.open, now: cheats.now };
  const room = await withStatus(join, options, { parent: element("warnings") });

  const canvas = element<HTMLCanvasElement>("arena");
  const camera = new Camera(canvas);
  const input = new Input(canvas, camera);
  const player = new Player(room, input, cheats);
  const scene = new Scene(room, player, camera);
  const hud = new Hud(room, player);
  const panel = new Panel(room, cheats, link);
  const cinema = setUpCinema(room);
  setUpChat(room);
  setUpRooms(room);
  setUpLeaders(room);
  setUpSound(room, player);
  watchStatus(room);

  // For the console, and for the browser tests.
  Object.assign(window, { paint: { room, player, camera } });

  requestAnimationFrame(function frame(milliseconds) {
    requestAnimationFrame(frame);
    room.update();
    if (cinema.open) return;
    scene.draw(milliseconds / 1000, { ghost: panel.open || cheats.any, wallhack: cheats.on.has("wallhack") });
    hud.update();
    panel.update();
    showWallhack(room, scene.sight, cheats.on.has("wallhack"));
  });
}

const replay = new URLSearchParams(location.search).get("replay");
await (replay === null ? play() : watchRound(replay));
