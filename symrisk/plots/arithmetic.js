// Evaluates the steps that step_table.py writes. A scalar is a number, and a matrix is an array of rows.

const isMatrix = Array.isArray;
const settled = (a) => (a.length === 1 && a[0].length === 1 ? a[0][0] : a);
const entrywise = (a, f) => (isMatrix(a) ? a.map((row, i) => row.map((x, j) => f(x, i, j))) : f(a));
const plus = (a, b) => entrywise(a, (x, i, j) => x + (isMatrix(b) ? b[i][j] : b));
const transposed = (a) => (isMatrix(a) ? a[0].map((_, j) => a.map((row) => row[j])) : a);
const identity = (a) => entrywise(a, (_, i, j) => Number(i === j));

function dot(u, v) {
  let sum = 0;
  for (let k = 0; k < u.length; k++) sum += u[k] * v[k];
  return sum;
}

const inner = (a, b) => dot([a].flat(2), [b].flat(2));

function times(a, b) {
  if (!isMatrix(a)) return entrywise(b, (x) => a * x);
  if (!isMatrix(b)) return times(b, a);
  return settled(a.map((row) => combination(row, b)));
}

function combination(weights, rows) {
  const sum = rows[0].map(() => 0);
  rows.forEach((row, k) => {
    for (let j = 0; j < sum.length; j++) sum[j] += weights[k] * row[j];
  });
  return sum;
}

// Gauss-Jordan elimination with partial pivoting.
function eliminated(a) {
  const rows = identity(a).map((unit, i) => [...a[i], ...unit]);
  let determinant = 1;
  for (let k = 0; k < a.length; k++) {
    let best = k;
    for (let i = k; i < a.length; i++) if (Math.abs(rows[i][k]) > Math.abs(rows[best][k])) best = i;
    [rows[k], rows[best]] = [rows[best], rows[k]];
    const pivot = rows[k][k];
    if (pivot === 0) return { determinant: 0, inverse: entrywise(a, () => NaN) };
    determinant *= best === k ? pivot : -pivot;
    rows[k] = rows[k].map((x) => x / pivot);
    rows.forEach((row, i) => i === k || (rows[i] = row.map((x, j) => x - row[k] * rows[k][j])));
  }
  return { determinant, inverse: rows.map((row) => row.slice(a.length)) };
}

function power(a, k) {
  if (!isMatrix(a)) return a === 0 && k < 0 ? NaN : a ** k;
  if (!Number.isInteger(k)) return entrywise(a, () => NaN);
  if (k < 0) return power(eliminated(a).inverse, -k);
  if (k < 2) return k ? a : identity(a);
  const half = power(a, Math.floor(k / 2));
  return k % 2 ? times(times(half, half), a) : times(half, half);
}

const COMPARISONS = {
  "=": (a, b) => a === b,
  "!=": (a, b) => a < b || a > b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

const unlessPole = (x) => (x === -Infinity ? NaN : x);

const OPERATIONS = {
  value: (_, datum) => datum,
  infinity: () => Infinity,
  add: (terms) => terms.reduce(plus),
  negate: ([a]) => times(-1, a),
  multiply: (factors) => factors.reduce(times),
  divide: ([a, b]) => entrywise(a, (x) => (b === 0 ? NaN : x / b)),
  power: ([a, k]) => power(a, k),
  transpose: ([a]) => transposed(a),
  trace: ([a]) => inner(a, identity(a)),
  determinant: ([a]) => (isMatrix(a) ? eliminated(a).determinant : a),
  norm: ([a]) => Math.sqrt(inner(a, a)),
  inner: ([a, b]) => inner(a, b),
  entry: ([a, i, j]) => (isMatrix(a) ? (a[i - 1]?.[j - 1] ?? NaN) : a),
  matrix: (cells, width) => cells.flatMap((_, at) => (at % width ? [] : [cells.slice(at, at + width)])),
  "diagonal matrix": ([a]) => (isMatrix(a) ? a.map(([x], i) => a.map((_, j) => (i === j ? x : 0))) : a),
  function: (scalars, name) => unlessPole(Math[name](...scalars)),
  relation: ([a, b], sign) => COMPARISONS[sign](a, b),
};

const MOST_SUMMANDS = 100000;

// A function from the number of a step to its value, for these inputs.
function evaluator(steps, inputs) {
  const known = new Map();

  // The value of a step, with some more inputs, given by their steps, set.
  function at(bound, step) {
    const more = [...inputs];
    for (const [input, number] of bound) more[steps[input][1]] = number;
    return evaluator(steps, more)(step);
  }

  function table([i, j, body, rows, columns]) {
    const counting = (size, each) => Array.from({ length: value(size) }, (_, k) => each(k + 1));
    return settled(counting(rows, (row) => counting(columns, (column) => at([[i, row], [j, column]], body))));
  }

  function indexed(join, empty, [index, body, first, last]) {
    if (!(value(last) - value(first) < MOST_SUMMANDS)) return NaN;
    let total;
    for (let i = value(first); i <= value(last); i++) {
      const part = at([[index, i]], body);
      total = total === undefined ? part : join(total, part);
    }
    return total ?? entrywise(value(body), () => empty);
  }

  function computed([operation, datum, ...earlier]) {
    if (operation === "input") return inputs[datum];
    if (operation === "entrywise") return table(earlier);
    if (operation === "sum") return indexed(plus, 0, earlier);
    if (operation === "product") return indexed(times, 1, earlier);
    return OPERATIONS[operation](earlier.map(value), datum);
  }

  function value(step) {
    if (!known.has(step)) known.set(step, computed(steps[step]));
    return known.get(step);
  }

  return value;
}
