import { Phase, type Room } from "./gen/match.js";

let audio: AudioContext | undefined;
let muted = false;

// A browser lets a page make sound only once the player has pressed something.
function wake() {
  audio ??= new AudioContext();
  audio.resume();
}
addEventListener("pointerup", wake);
addEventListener("keydown", (event) => {
  wake();
  if (event.code === "KeyM" && !event.repeat && !(event.target instanceof HTMLInputElement)) muted = !muted;
});

function tone(type: OscillatorType, fromHz: number, toHz: number, seconds: number, volume: number, delay = 0) {
  if (muted || audio?.state !== "running") return;
  const start = audio.currentTime + delay;
  const wave = new OscillatorNode(audio, { type, frequency: fromHz });
  const gain = new GainNode(audio);
  wave.frequency.setValueAtTime(fromHz, start).exponentialRampToValueAtTime(toHz, start + seconds);
  gain.gain.setValueAtTime(volume, start).exponentialRampToValueAtTime(0.001, start + seconds);
  wave.connect(gain).connect(audio.destination);
  wave.start(start);
  wave.stop(start + seconds);
}

export function playSounds(room: Room) {
  // The page steps a tick many times over as it predicts, and hears of each bounce once.
  room.onEffect(({ a, b, strength }) => {
    const volume = Math.min(strength / 40, 0.5);
    const ball = room.self.get("ball");
    if (a === ball || b === ball) tone("sine", 180 + 8 * strength, 55, 0.22, volume);
    else tone("triangle", 110, 40, 0.12, volume / 2);
  });
  room.onChange("status", (_, now) => {
    if (now?.phase === Phase.Playing) tone("square", 1760, 1700, 0.5, 0.05);
    if (now?.phase === Phase.Over) for (const delay of [0, 0.3, 0.6]) tone("square", 1760, 1700, 0.4, 0.05, delay);
    if (now?.phase === Phase.Goal) for (const hz of [220, 277, 330]) tone("sawtooth", hz, hz, 2, 0.1);
  });
}
