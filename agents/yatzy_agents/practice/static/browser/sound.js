// Synthesizes the sound of each new element that has `data-sound`, and vibrates with it.

const DIE_MS = 70; // between two dice's settling, as in style.css
const SETTLED_MS = 380;

/**
 * Each note is its start in milliseconds, its pitch in hertz, and its length.
 * @type {Record<string, { notes: [number, number, number][], wave: OscillatorType, buzz: number[] }>}
 */
const SOUNDS = {
  die: { notes: [[0, 820, 25], [130, 610, 25], [SETTLED_MS, 260, 55]], wave: "square", buzz: [12] },
  keep: { notes: [[0, 660, 60]], wave: "triangle", buzz: [6] },
  score: { notes: [[0, 523, 90], [80, 784, 160]], wave: "triangle", buzz: [15] },
  bonus: { notes: [[150, 659, 120], [260, 880, 120], [370, 1319, 350]], wave: "triangle", buzz: [30, 60, 60] },
  alike: { notes: [[550, 523, 110], [650, 659, 110], [750, 784, 110], [850, 1047, 500]], wave: "triangle", buzz: [0, 550, 40, 50, 40, 50, 140] },
  win: { notes: [[0, 392, 140], [140, 523, 140], [280, 659, 140], [420, 784, 260], [680, 659, 120], [800, 1047, 600]], wave: "triangle", buzz: [60, 60, 60, 60, 220] },
};

/** @type {AudioContext | undefined} */
let audio;

/** @type {(context: AudioContext, wave: OscillatorType, note: [number, number, number]) => void} */
function playNote(context, wave, [start, pitch, length]) {
  const [tone, volume, from] = [context.createOscillator(), context.createGain(), context.currentTime + start / 1000];
  tone.type = wave;
  tone.frequency.value = pitch;
  volume.gain.setValueAtTime(wave === "square" ? 0.035 : 0.16, from);
  volume.gain.exponentialRampToValueAtTime(0.001, from + length / 1000);
  tone.connect(volume).connect(context.destination);
  tone.start(from);
  tone.stop(from + length / 1000);
}

/**
 * A browser lets sound begin only during a gesture.
 * @param {() => boolean} isOn
 */
export function prepareSound(isOn) {
  addEventListener("click", () => {
    if (!isOn() || typeof AudioContext !== "function") return;
    audio ??= new AudioContext();
    if (audio.state !== "running") audio.resume().catch(() => {});
  }, true);
}

/** @param {string[]} names those of one name follow one another */
export function playSounds(names) {
  if (!audio || document.hidden) return;
  for (const [place, name] of names.entries()) {
    const [{ notes, wave, buzz }, earlier] = [SOUNDS[name], place - names.indexOf(name)];
    if (earlier && name !== "die") continue;
    for (const [start, pitch, length] of notes) playNote(audio, wave, [start + DIE_MS * earlier, pitch * (1 + earlier / 14), length]);
    navigator.vibrate?.(buzz);
  }
}
