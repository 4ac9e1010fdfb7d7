// Converts SmolLM2, a Llama model in BF16 safetensors, to the GGUF file that llama.cpp reads (version 3).

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ALIGNMENT = 32;
const VALUE = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const TENSOR = { f32: 0, bf16: 30 };
const TOKEN = { normal: 1, control: 3 };
const NAMES = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  gate_proj: "ffn_gate",
  up_proj: "ffn_up",
  down_proj: "ffn_down",
};

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const string = (text: string) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const padded = (bytes: Buffer) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
const typed = (type: number, ...parts: Buffer[]) => Buffer.concat([u32(type), ...parts]);
const array = (type: number, items: Buffer[]) => typed(VALUE.array, u32(type), u64(items.length), Buffer.concat(items));
const whole = (value: number) => typed(VALUE.u32, u32(value));
const float = (value: number) => typed(VALUE.f32, Buffer.from(Float32Array.of(value).buffer));
const text = (value: string) => typed(VALUE.string, string(value));

function metadataOf(config, { model, added_tokens }) {
  const tokens = Object.keys(model.vocab).sort((a, b) => model.vocab[a] - model.vocab[b]);
  const special = new Set(added_tokens.map(({ content }) => content));
  return {
    "general.architecture": text("llama"),
    "llama.block_count": whole(config.num_hidden_layers),
    "llama.context_length": whole(config.max_position_embeddings),
    "llama.embedding_length": whole(config.hidden_size),
    "llama.feed_forward_length": whole(config.intermediate_size),
    "llama.attention.head_count": whole(config.num_attention_heads),
    "llama.attention.head_count_kv": whole(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": float(config.rms_norm_eps),
    "llama.rope.freq_base": float(config.rope_theta),
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text("smollm"),
    "tokenizer.ggml.tokens": array(VALUE.string, tokens.map(string)),
    "tokenizer.ggml.token_type": array(
      VALUE.i32,
      tokens.map((token) => u32(special.has(token) ? TOKEN.control : TOKEN.normal)),
    ),
    "tokenizer.ggml.merges": array(
      VALUE.string,
      model.merges.map((merge) => string([merge].flat().join(" "))),
    ),
    "tokenizer.ggml.bos_token_id": whole(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": whole(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": typed(VALUE.bool, Buffer.of(0)),
  };
}

/** Transformers rotates each head's first half with its second, and llama.cpp rotates neighbours. */
function interleaved(data: Buffer, rows: number, heads: number) {
  const [rowBytes, perHead] = [data.length / rows, rows / heads];
  const rowAt = (_: unknown, row: number) => {
    const within = row % perHead;
    const source = row - within + (within >> 1) + (within % 2) * (perHead / 2);
    return data.subarray(source * rowBytes, (source + 1) * rowBytes);
  };
  return Buffer.concat(Array.from({ length: rows }, rowAt));
}

/** BF16 is the upper half of an F32. */
const widened = (data: Buffer) =>
  Buffer.from(Uint32Array.from({ length: data.length / 2 }, (_, at) => data.readUint16LE(2 * at) << 16).buffer);

function tensorsOf(file: Buffer, config) {
  const start = 8 + Number(file.readBigUint64LE());
  const { __metadata__, ...header } = JSON.parse(file.toString("utf8", 8, start));
  return Object.entries(header).map(([key, { dtype, shape, data_offsets }]) => {
    const [, layer, kind] = /^model\.(?:layers\.(\d+)\.)?(?:\w+\.)?(\w+)\.weight$/.exec(key) ?? [];
    if (dtype !== "BF16" || !NAMES[kind]) throw new Error(`${key}, in ${dtype}, is not as in SmolLM2.`);
    const name = `${layer ? `blk.${layer}.` : ""}${NAMES[kind]}.weight`;
    const data = file.subarray(start + data_offsets[0], start + data_offsets[1]);
    if (shape.length === 1) return { name, shape, type: TENSOR.f32, data: widened(data) };
    const heads = { q_proj: config.num_attention_heads, k_proj: config.num_key_value_heads }[kind];
    return { name, shape, type: TENSOR.bf16, data: heads ? interleaved(data, shape[0], heads) : data };
  });
}

export function convertToGguf(folder: string, path: string) {
  const [config, tokenizer] = ["config.json", "tokenizer.json"].map((name) =>
    JSON.parse(readFileSync(join(folder, name), "utf8")),
  );
  const metadata = Object.entries(metadataOf(config, tokenizer));
  const tensors = tensorsOf(readFileSync(join(folder, "model.safetensors")), config);
  const head = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(metadata.length)];
  for (const [key, value] of metadata) head.push(string(key), value);
  const bodies = tensors.map(({ data }) => padded(data));
  let offset = 0;
  for (const [index, { name, shape, type }] of tensors.entries()) {
    head.push(string(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset));
    offset += bodies[index].length;
  }
  writeFileSync(path, Buffer.concat([padded(Buffer.concat(head)), ...bodies]));
}
