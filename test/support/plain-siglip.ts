// SigLIP's forward pass in plain loops, unfused and in doubles, for a model from `writeTinyModel`.
import { dot, normalise, range } from "../../src/base/math/vectors.js";

const plus = (a, b) => a.map((value, i) => value + b[i]);
export const gelu = (x) => 0.5 * x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3)));

function layersOf({ tensors, width, heads, depth }, tower) {
  const data = (name) => tensors[`${tower}.${name}`].data;
  const row = (name, index, length = width) => Array.from(data(name).subarray(index * length, (index + 1) * length));
  const dense = (prefix, x) =>
    Array.from(
      data(`${prefix}bias`),
      (bias, output) => bias + dot(x, data(`${prefix}weight`).subarray(output * x.length)),
    );
  const norm = (name, x) => {
    const mean = x.reduce((a, b) => a + b) / width;
    const centred = x.map((value) => value - mean);
    const deviation = Math.sqrt(dot(centred, centred) / width + 1e-6);
    return centred.map((value, i) => (value / deviation) * data(`${name}.weight`)[i] + data(`${name}.bias`)[i]);
  };
  const mlp = (name, x) => dense(`${name}.fc2.`, dense(`${name}.fc1.`, x).map(gelu));
  const attend = (query, keys, values) =>
    range(heads).flatMap((head) => {
      const span = width / heads;
      const part = (x) => x.slice(head * span, (head + 1) * span);
      const weights = keys.map((key) => Math.exp(dot(part(query), part(key)) / Math.sqrt(span)));
      const total = weights.reduce((a, b) => a + b);
      return range(span).map((i) => values.reduce((sum, v, at) => sum + weights[at] * v[head * span + i], 0) / total);
    });
  const block = (states, index) => {
    const at = `encoder.layers.${index}`;
    const normed = states.map((x) => norm(`${at}.layer_norm1`, x));
    const [q, k, v] = ["q", "k", "v"].map((part) => normed.map((x) => dense(`${at}.self_attn.${part}_proj.`, x)));
    return states
      .map((x, i) => plus(x, dense(`${at}.self_attn.out_proj.`, attend(q[i], k, v))))
      .map((x) => plus(x, mlp(`${at}.mlp`, norm(`${at}.layer_norm2`, x))));
  };
  const place = (x, position) => plus(x, row("embeddings.position_embedding.weight", position));
  return { row, dense, norm, mlp, attend, encode: (rows) => range(depth).reduce(block, rows.map(place)) };
}

/** Each patch's pooling `values`, and `pool`, which embeds a list of patches. */
export function plainVision(model, { size, data }) {
  const { grid, patch, width } = model;
  const { row, dense, norm, mlp, attend, encode } = layersOf(model, "vision_model");
  const tiles = range(grid * grid).map((tile) => {
    const [top, left] = [Math.floor(tile / grid) * patch, (tile % grid) * patch];
    return range(3).flatMap((channel) =>
      range(patch).flatMap((y) =>
        range(patch).map((x) => data[((top + y) * size + left + x) * 3 + channel] / 127.5 - 1),
      ),
    );
  });
  const tokens = encode(tiles.map((x) => dense("embeddings.patch_embedding.", x))).map((x) =>
    norm("post_layernorm", x),
  );
  const project = (x, part) => dense("head.attention.in_proj_", x).slice(part * width, (part + 1) * width);
  const [keys, values] = [1, 2].map((part) => tokens.map((x) => project(x, part)));
  const pool = (members) => {
    const [k, v] = [keys, values].map((rows) => members.map((member) => rows[member]));
    const pooled = dense("head.attention.out_proj.", attend(project(row("head.probe", 0), 0), k, v));
    return normalise(plus(pooled, mlp("head.mlp", norm("head.layernorm", pooled))));
  };
  return { values, pool };
}

export function plainText(model, ids) {
  const { row, dense, norm, encode } = layersOf(model, "text_model");
  const states = encode(ids.map((id) => row("embeddings.token_embedding.weight", id)));
  return normalise(dense("head.", norm("final_layer_norm", states.at(-1))));
}
