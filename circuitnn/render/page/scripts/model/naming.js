// Names the function of a perceptron, in the words of explainer/naming.py.

function functionName(perceptron) {
  const [weights, signedThreshold] = perceptron.integerForm();
  // Reading the inputs of negative weight inverted makes every weight positive.
  const threshold = signedThreshold - total(weights.filter((weight) => weight < 0));
  const ranked = weights.filter(Boolean).sort((a, b) => Number(abs(b) - abs(a)));
  const sizes = ranked.map(abs);
  if (threshold <= 0) return "constant 1";
  if (threshold > total(sizes)) return "constant 0";
  let count = 1;
  while (total(sizes.slice(0, count)) < threshold) count++;
  // It fires on `count` of the heaviest `size` if the lightest such set does, and no smaller set can.
  let size = count;
  while (size < sizes.length && total(sizes.slice(size + 1 - count, size + 1)) >= threshold) size++;
  if (total(sizes.slice(0, count - 1)) + total(sizes.slice(size)) >= threshold) return "threshold";
  return countingName(count, size, ranked.slice(0, size).filter((weight) => weight < 0).length);
}

function countingName(count, size, inverses) {
  const mixedPair = size === 2 && inverses === 1;
  if (size === 1) return inverses ? "NOT" : "BUF";
  if (count === size) return inverses === size ? "NOR" : mixedPair ? "INH" : "AND";
  if (count === 1) return inverses === size ? "NAND" : mixedPair ? "IMPLY" : "OR";
  return count === Math.floor(size / 2) + 1 ? "MAJ" : `≥${count} of ${size}`;
}
