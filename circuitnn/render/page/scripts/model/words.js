// Counts, sentences and long values as text.

// Any number of 64 bits is shown whole.
const LONGEST_VALUE = 21;

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const elided = (text) => (text.length > LONGEST_VALUE ? `${text.slice(0, 9)}…${text.slice(-9)}` : text);
