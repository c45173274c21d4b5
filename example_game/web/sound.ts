import { Phase, type Room } from "./gen/paint.js";
import type { Player } from "./player.ts";
import { element, stored } from "./ui/dom.ts";

/** Plays a few synthesised sounds, once the visitor has touched the page and unless they have muted it. */
export function setUpSound(room: Room, player: Player): void {
  const muted = stored("muted");
  const button = element("sound");
  let audio: AudioContext | undefined;
  let on = !muted.get();
  button.ariaPressed = `${on}`;
  button.onclick = () => {
    on = !on;
    button.ariaPressed = `${on}`;
    muted.set(on ? "" : "yes");
  };
  addEventListener("pointerup", () => (audio ??= new AudioContext()), { once: true });

  /** A tone that slides between two pitches, in hertz, as it fades. */
  function tone(from: number, to: number, seconds: number, volume: number, delay = 0): void {
    if (!audio || !on || document.hidden) return;
    const start = audio.currentTime + delay;
    const wave = new OscillatorNode(audio, { type: "triangle" });
    const fade = new GainNode(audio);
    wave.connect(fade).connect(audio.destination);
    wave.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, start + seconds);
    fade.gain.setValueAtTime(volume, start).exponentialRampToValueAtTime(0.001, start + seconds);
    wave.start(start);
    wave.stop(start + seconds);
  }
  const tune = (...pitches: number[]) => {
    for (const [i, pitch] of pitches.entries()) tone(pitch, pitch, 0.25, 0.1, i * 0.09);
  };

  player.gun.onShot = () => tone(380 + Math.random() * 120, 140, 0.08, 0.06);
  room.onEvent("hit", ({ by, victim, splatted }) => {
    if (victim === room.me.id) tone(180, 50, splatted ? 0.6 : 0.15, 0.25);
    else if (by === room.me.id && !splatted) tone(900, 1300, 0.07, 0.1);
  });
  room.onEvent("splat", ({ by }) => by === room.me.id && tune(660, 990));
  room.onChange("painter", (body, now, before) => {
    if (body === player.body && now?.charged && !before?.charged) tone(220, 1100, 0.4, 0.12);
  });
  room.onChange("match", (_, now, before) => {
    if (now?.phase === before?.phase) return;
    if (now?.phase === Phase.Countdown) for (const second of [0, 1, 2]) tone(440, 440, 0.2, 0.1, second);
    if (now?.phase === Phase.Round) tone(880, 880, 0.6, 0.12);
    if (now?.phase === Phase.Results) tune(523, 659, 784, 1047);
  });
}
