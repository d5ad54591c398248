import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gaussians, seededRandom } from "../../src/base/math/random.js";
import { writeTensors } from "../../src/base/safetensors.js";
import { DEFAULT_TUNING, writeProfile } from "../../src/tagger/model/profile.js";

/** The grid has more patches than a bag has regions, so that regions are merged as in the real model. */
export const TINY = { seed: 1, width: 48, heads: 4, hidden: 96, depth: 2, patch: 4, grid: 10, textLength: 32 };

const TOKENS = ["<pad>", "<eos>", "<unk>", ..."abcdefghijklmnopqrstuvwxyz0123456789 .-"];

/** One token a character, then the end token. */
const TOKENIZER = {
  padding: { pad_id: 0 },
  added_tokens: [],
  normalizer: null,
  pre_tokenizer: null,
  decoder: null,
  post_processor: {
    type: "TemplateProcessing",
    single: [{ Sequence: { id: "A", type_id: 0 } }, { SpecialToken: { id: "<eos>", type_id: 0 } }],
    special_tokens: { "<eos>": { id: "<eos>", ids: [1], tokens: ["<eos>"] } },
  },
  model: { type: "BPE", unk_token: "<unk>", merges: [], vocab: Object.fromEntries(TOKENS.map((t, id) => [t, id])) },
};

/** Writes a SigLIP with seeded random weights, as Transformers saves one, and returns its sizes and tensors. */
export async function writeTinyModel(folder, overrides = {}) {
  const sizes = { ...TINY, ...overrides };
  const tensors = tinyTensors(sizes);
  const tower = { num_attention_heads: sizes.heads };
  const config = { model_type: "siglip", vision_config: tower, text_config: tower };
  await writeTensors(join(folder, "model.safetensors"), tensors);
  await writeFile(join(folder, "config.json"), JSON.stringify(config));
  await writeFile(join(folder, "tokenizer.json"), JSON.stringify(TOKENIZER));
  await writeProfile(folder, DEFAULT_TUNING.calibration);
  return { ...sizes, folder, tensors };
}

function tinyTensors({ seed, width, hidden, depth, patch, grid, textLength, hasPositions = true }) {
  const random = seededRandom(seed);
  const tensors = {};
  const size = (shape) => shape.reduce((a, b) => a * b);
  const add = (name, shape, deviation, mean = 0) => {
    tensors[name] = { shape, data: gaussians(random, size(shape), deviation).map((value) => mean + value) };
  };
  const dense = (prefix, outputs, ...inputs) => {
    add(`${prefix}weight`, [outputs, ...inputs], size(inputs) ** -0.5);
    add(`${prefix}bias`, [outputs], 0.1);
  };
  const norm = (name) => {
    add(`${name}.weight`, [width], 0.2, 1);
    add(`${name}.bias`, [width], 0.1);
  };
  const mlp = (name) => {
    dense(`${name}.fc1.`, hidden, width);
    dense(`${name}.fc2.`, width, hidden);
  };
  const encoder = (tower, positions) => {
    add(`${tower}.embeddings.position_embedding.weight`, [positions, width], hasPositions ? 0.3 : 0);
    for (let block = 0; block < depth; block++) {
      const at = `${tower}.encoder.layers.${block}`;
      for (const part of ["q", "k", "v", "out"]) dense(`${at}.self_attn.${part}_proj.`, width, width);
      norm(`${at}.layer_norm1`);
      norm(`${at}.layer_norm2`);
      mlp(`${at}.mlp`);
    }
  };

  add("text_model.embeddings.token_embedding.weight", [TOKENS.length, width], 1);
  encoder("text_model", textLength);
  norm("text_model.final_layer_norm");
  dense("text_model.head.", width, width);

  dense("vision_model.embeddings.patch_embedding.", width, 3, patch, patch);
  encoder("vision_model", grid * grid);
  norm("vision_model.post_layernorm");
  add("vision_model.head.probe", [1, 1, width], 1);
  dense("vision_model.head.attention.in_proj_", 3 * width, width);
  dense("vision_model.head.attention.out_proj.", width, width);
  norm("vision_model.head.layernorm");
  mlp("vision_model.head.mlp");
  return tensors;
}
