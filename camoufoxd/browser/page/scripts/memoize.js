// @ts-nocheck
// Thousands of elements share a few colours and names, so each is judged once.
export function memoize(judge) {
  const verdicts = new Map();
  return (key) => verdicts.get(key) ?? verdicts.set(key, judge(key)).get(key);
}
