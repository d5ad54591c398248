/** A seeded source of numbers in [0, 1). */
export type Random = () => number;

/** A Weyl sequence passed through MurmurHash3's finaliser. */
export function seededRandom(seed: number): Random {
  const mix = (value: number) => {
    let z = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    z = Math.imul(z ^ (z >>> 13), 0xc2b2ae35);
    return (z ^ (z >>> 16)) >>> 0;
  };
  let state = mix(seed | 0);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    return mix(state) / 2 ** 32;
  };
}

/** Normal deviates, by the Box-Muller transform. */
export function gaussians(random: Random, length: number, deviation = 1): Float32Array {
  return Float32Array.from(
    { length },
    () => deviation * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()),
  );
}

export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const result = [...items];
  for (let i = result.length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [result[i], result[j]] = [result[j], result[i]];
  }
  return result;
}
