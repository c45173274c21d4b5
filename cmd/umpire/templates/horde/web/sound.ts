import { myHero } from "./common";
import { onKey } from "./controls";
import { PickupKind, type Room } from "./gen/horde.js";

/** Plays a tone for what happens to this player's hero, once they press M. */
export function playSounds(room: Room) {
  const me = myHero(room);
  let audio: AudioContext | undefined;
  onKey("KeyM", () => {
    audio?.close();
    audio = audio ? undefined : new AudioContext();
  });

  function tone(type: OscillatorType, fromHz: number, toHz: number, seconds: number, volume: number) {
    if (!audio) return;
    const end = audio.currentTime + seconds;
    const wave = new OscillatorNode(audio, { type, frequency: fromHz });
    const gain = new GainNode(audio, { gain: volume });
    wave.frequency.exponentialRampToValueAtTime(toHz, end);
    gain.gain.exponentialRampToValueAtTime(0.001, end);
    wave.connect(gain).connect(audio.destination);
    wave.start();
    wave.stop(end);
  }

  room.onEvent("arced", (_, hero) => hero === me && tone("sawtooth", 900 + 300 * Math.random(), 120, 0.12, 0.03));
  room.onEvent("blasted", () => tone("triangle", 160, 25, 0.7, 0.4));
  room.onChange("status", (_, now, before) => {
    if (!now || !before) return;
    if (now.level > before.level) tone("triangle", 440, 1320, 0.6, 0.15);
    if (now.embers > before.embers) tone("sine", 600 + (600 * now.embers) / now.needed, 1400, 0.1, 0.05);
    if (now.resting !== before.resting || now.over !== before.over) tone("sawtooth", 82, 55, 1.6, 0.12);
  });
  room.onEvent(
    "collected",
    (kind, hero) => hero === me && kind !== PickupKind.Ember && tone("sine", 330, 880, 0.35, 0.15),
  );
}
