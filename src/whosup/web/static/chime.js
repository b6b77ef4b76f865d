// The sound that tells a player that it is their turn.

// Their own turn rings two notes. Being next is one soft note.
export const UP = { notes: [660, 880], gain: 0.25, buzz: 150 };
export const NEXT = { notes: [440], gain: 0.1, buzz: 40 };
// In milliseconds: time for a speaker to wake, and for the longest chime to die away.
const RINGING = 2500;

const wanted = document.getElementById("chime");
const lost = document.getElementById("chime-lost");
let audio, resting;

function use(context) {
  clearTimeout(resting);
  session("auto");
  audio?.close();
  audio = context;
  lost.hidden = !wanted.checked || Boolean(audio);
}

// On an iPhone only "playback" is heard under the silent switch. It also pauses other apps' music,
// so it is held no longer than the chime.
function session(type) {
  if (navigator.audioSession) navigator.audioSession.type = type;
}

// Locking an iPhone stops the audio, so each chime first starts it again. That needs no touch.
// Gives whether it has started.
function wake() {
  const began = audio.currentTime;
  clearTimeout(resting);
  resting = setTimeout(() => {
    session("auto");
    // Safari can leave the audio stuck while it claims to be running. Only a new one cures that.
    if (audio.currentTime === began) use(undefined);
  }, RINGING);
  return audio.resume().then(() => true, () => false);
}

export async function ring({ notes, gain, buzz }) {
  if (!wanted.checked || !audio) return;
  navigator.vibrate?.(buzz);
  session("playback");
  if (!(await wake()) || !audio) return;
  notes.forEach((frequency, place) => {
    const start = audio.currentTime + 0.1 + place * 0.16;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio, { gain });
    volume.gain.setTargetAtTime(0, start, 0.12);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.6);
  });
}

// Browsers allow sound only from audio that was first started by a touch.
document.addEventListener("click", () => {
  if (!wanted.checked || audio) return;
  use(new AudioContext());
  wake();
});

wanted.addEventListener("change", () => {
  localStorage.setItem("chime", wanted.checked ? "yes" : "no");
  if (!wanted.checked) use(undefined);
  ring(UP);
});

wanted.checked = localStorage.getItem("chime") === "yes";
use(undefined);
