// Exact numbers: {top, bottom} in BigInt, in lowest terms, with a positive bottom.

const MOST_DIGITS = 400;
// A float holds every integer up to this.
const LARGEST_EXACT = BigInt(Number.MAX_SAFE_INTEGER);
const abs = (value) => (value < 0 ? -value : value);
const total = (values) => values.reduce((sum, value) => sum + value, 0n);

function gcd(a, b) {
  while (b) [a, b] = [b, a % b];
  return abs(a);
}

function ratio(top, bottom = 1n) {
  const factor = gcd(top, bottom);
  return { top: top / factor, bottom: bottom / factor };
}

const signOf = ({ top }) => (top > 0 ? "positive" : top < 0 ? "negative" : "zero");

const timesPowerOfTen = (top, power) =>
  power < 0 ? ratio(top, 10n ** BigInt(-power)) : ratio(top * 10n ** BigInt(power));

/** Reads `2`, `-0.1`, `0,6`, `1e-2` or `1/3`. Anything else gives null, as does `1,000`, which is ambiguous. */
function parseNumber(typed) {
  const text = typed.trim().replace("−", "-").replace(",", ".");
  if (/^\D?[1-9]\d{0,2},\d{3}$/.test(typed.trim())) return null;
  const fraction = /^([+-]?\d+) ?\/ ?([1-9]\d*)$/.exec(text);
  if (fraction) return ratio(BigInt(fraction[1]), BigInt(fraction[2]));
  const decimal = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i.exec(text);
  if (!decimal) return null;
  const [, sign, whole, places = "", exponent = "0"] = decimal;
  return timesPowerOfTen(BigInt(sign + whole + places), Number(exponent) - places.length);
}

/** Text that reads back exactly: a decimal where one exists, else a ratio. */
function formatNumber({ top, bottom }) {
  const places = bottom.toString(2).length;
  const scaled = abs(top) * 10n ** BigInt(places);
  if (scaled % bottom) return `${top}/${bottom}`;
  const sign = top < 0 ? "-" : "";
  const digits = String(scaled / bottom).padStart(places + 1, "0");
  const plain = `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, "");
  const significant = digits.replace(/0+$/, "");
  const exponent = digits.length - significant.length - places;
  return sign + (top && Math.abs(exponent) > 24 ? `${BigInt(significant)}e${exponent}` : plain);
}

/** The number in a text, or null if there is none that a circuit file can hold. */
function storableNumber(text) {
  const number = parseNumber(text);
  if (!number) return null;
  const [digits, exponent = 0] = formatNumber(number).split("e");
  return digits.length <= MOST_DIGITS && Math.abs(exponent) <= MOST_DIGITS ? number : null;
}

/** The leading digits of a number that is not 0, and the power of ten that the first stands for. */
function scientific({ top, bottom }) {
  const shift = 20 + String(bottom).length - String(abs(top)).length;
  const scaled = timesPowerOfTen(abs(top), shift);
  const digits = String(scaled.top / (scaled.bottom * bottom));
  return [Number(`${digits[0]}.${digits.slice(1)}`), digits.length - 1 - shift];
}

function toFloat(number) {
  if (abs(number.top) <= LARGEST_EXACT && number.bottom <= LARGEST_EXACT) {
    return Number(number.top) / Number(number.bottom);
  }
  const [leading, exponent] = scientific(number);
  return Number(`${number.top < 0 ? "-" : ""}${leading}e${Math.min(exponent, 290)}`);
}

/** Exact when that is short; otherwise three digits, marked ≈. */
function shortNumber(number, signed = false) {
  if (!number.top) return "0";
  const sign = number.top < 0 ? "−" : signed ? "+" : "";
  const exact = formatNumber({ top: abs(number.top), bottom: number.bottom });
  if (exact.length <= 7) return sign + exact;
  const [leading, exponent] = scientific(number);
  const rounded = `${Number(leading.toFixed(2))}e${exponent}`;
  const shown = exponent > -5 && exponent < 6 ? String(Number(rounded)) : rounded;
  return (formatNumber(parseNumber(rounded) ?? ratio(0n)) === exact ? "" : "≈") + sign + shown;
}

function shortFloat(value) {
  const size = Math.abs(value);
  return (
    (value <= -0.005 ? "−" : "") + (size < 1e4 ? size.toFixed(2) : size.toExponential(1).replace("+", ""))
  );
}
