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

/** Plays a note that slides in pitch and fades, unless the player has pressed M. */
export function tone(type: OscillatorType, fromHz: number, toHz: number, seconds: number, volume: number, delay = 0) {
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
