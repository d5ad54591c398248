import { type Attributes, Graph, type Tensor, type Value } from "./graph.js";
import { openSession } from "./session.js";

export type Tensors = Record<string, Tensor>;

/** One forward run, which remembers what its backward run needs. */
export interface Pass {
  outputs: Tensors;
  /** From the gradient in each output to the gradient in each variable. */
  backward(gradients: Tensors): Promise<Tensors>;
}

export interface Differentiable {
  /** It blocks its thread. */
  run(inputs: Tensors): Promise<Pass>;
  release(): Promise<void>;
}

/** For each argument of an operation, what adds its gradient to the backward graph. */
type Rules = (gradient: Value) => (() => Value)[];

const GELU = { scale: Math.sqrt(2 / Math.PI), cubic: 0.044715 };

/**
 * Reverse-mode differentiation. ONNX Runtime has no gradient operators, so each operation here adds to a forward graph
 * and leaves a rule that builds its part of a backward graph from ordinary ones.
 */
export class Tape {
  readonly #forward = new Graph();
  readonly #backward = new Graph();
  readonly #inputs = new Set<Value>();
  readonly #variables: Value[] = [];
  readonly #varying = new Set<Value>();
  readonly #saved = new Set<Value>();
  readonly #steps: { result: Value; args: Value[]; rules: Rules }[] = [];
  readonly #gradients = new Map<Value, Value>();

  /** With `isVariable`, a backward run gives its gradient under the same name. */
  input(name: string, isVariable = false): Value {
    this.#inputs.add(name);
    if (isVariable) {
      this.#varying.add(name);
      this.#variables.push(name);
    }
    return this.#forward.input(name);
  }

  output(name: string, value: Value): void {
    this.#forward.output(name, value);
    if (this.#varying.has(value)) this.#accumulate(value, this.#backward.input(name));
  }

  /** A product over the last two axes. Only an argument that needs no gradient may be broadcast. */
  product(a: Value, b: Value, transposed: "" | "b" = ""): Value {
    const transB = Number(transposed === "b");
    const back = (x: Value, y: Value, flags: Attributes) => this.#backward.op("FusedMatMul", [x, y], flags);
    return this.#record("FusedMatMul", [a, b], { transB }, (dy) => [
      () => back(dy, this.#keep(b), { transB: 1 - transB }),
      () => (transB ? back(dy, this.#keep(a), { transA: 1 }) : back(this.#keep(a), dy, { transA: 1 })),
    ]);
  }

  /** Only an argument that needs no gradient may be broadcast. */
  add(a: Value, b: Value): Value {
    return this.#record("Add", [a, b], {}, (dy) => [() => dy, () => dy]);
  }

  /** Adds `row` [columns] to each row of a matrix. */
  addRow(x: Value, row: Value): Value {
    return this.#record("Add", [x, row], {}, (dy) => [() => dy, () => this.#columnSums(dy)]);
  }

  /** `factor` needs no gradient, and may be broadcast. */
  scale(x: Value, factor: Value | number): Value {
    const within = (graph: Graph, named: (name: Value) => Value) =>
      typeof factor === "number" ? graph.scalar(factor) : named(factor);
    return this.#record("Mul", [x, within(this.#forward, String)], {}, (dy) => [
      () => this.#backward.op("Mul", [dy, within(this.#backward, (name) => this.#keep(name))]),
    ]);
  }

  reshape(x: Value, ...shape: number[]): Value {
    const [forward, backward] = [this.#forward, this.#backward];
    return this.#record("Reshape", [x, forward.integers(...shape)], {}, (dy) => [
      () => {
        // Only floats pass between the two graphs.
        const sizes = this.#keep(forward.op("Cast", [forward.op("Shape", [x])], { to: 1 }));
        return backward.op("Reshape", [dy, backward.op("Cast", [sizes], { to: 7 })]);
      },
    ]);
  }

  transpose(x: Value, ...perm: number[]): Value {
    return this.#record("Transpose", [x], { perm }, (dy) => [
      () => this.#backward.transpose(dy, ...perm.map((_, axis) => perm.indexOf(axis))),
    ]);
  }

  relu(x: Value): Value {
    const y = this.#record("Relu", [x], {}, (dy) => [
      () => this.#times(dy, this.#backward.op("Sign", [this.#keep(y)])),
    ]);
    return y;
  }

  /** With t = tanh(s(x + cx³)), the slope is ½(1 + t) + ½ x (1 − t²) s (1 + 3cx²). */
  gelu(x: Value): Value {
    return this.#record("FastGelu", [x], {}, (dy) => [
      () => {
        const graph = this.#backward;
        const line = (value: Value, slope: number, base: number) =>
          graph.op("Add", [this.#times(value, graph.scalar(slope)), graph.scalar(base)]);
        const input = this.#keep(x);
        const square = this.#times(input, input);
        const t = graph.op("Tanh", [this.#times(input, line(square, GELU.scale * GELU.cubic, GELU.scale))]);
        const inner = this.#times(input, line(square, 3 * GELU.scale * GELU.cubic, GELU.scale));
        return this.#times(
          dy,
          graph.op("Add", [line(t, 0.5, 0.5), this.#times(inner, line(this.#times(t, t), -0.5, 0.5))]),
        );
      },
    ]);
  }

  /** Along the last axis. */
  softmax(x: Value): Value {
    const y = this.#record("Softmax", [x], {}, (dy) => [
      () => this.#times(this.#keep(y), this.#backward.op("Sub", [dy, this.#along("Sum", dy, this.#keep(y))])),
    ]);
    return y;
  }

  /** Scales the last axis to unit length. */
  unit(x: Value): Value {
    const length = this.#forward.reduce("L2", x, -1);
    const y = this.#record("Div", [x, length], {}, (dy) => [
      () => this.#backward.op("Div", [this.#across("Sum", dy, this.#keep(y)), this.#keep(length)]),
    ]);
    return y;
  }

  /** Of each row of a matrix. */
  layerNorm(x: Value, weight: Value, bias: Value): Value {
    const [forward, backward] = [this.#forward, this.#backward];
    const centred = this.#record("Sub", [x, forward.reduce("Mean", x, -1)], {}, (dy) => [
      () => backward.op("Sub", [dy, backward.reduce("Mean", dy, -1)]),
    ]);
    const variance = forward.reduce("Mean", forward.op("Mul", [centred, centred]), -1);
    const deviation = forward.op("Sqrt", [forward.op("Add", [variance, forward.scalar(1e-6)])]);
    const normed = this.#record("Div", [centred, deviation], {}, (dy) => [
      () => backward.op("Div", [this.#across("Mean", dy, this.#keep(normed)), this.#keep(deviation)]),
    ]);
    const weighted = this.#record("Mul", [normed, weight], {}, (dy) => [
      () => this.#times(dy, this.#keep(weight)),
      () => this.#columnSums(this.#times(dy, this.#keep(normed))),
    ]);
    return this.addRow(weighted, bias);
  }

  /** Builds the backward graph, and opens both. */
  async open(threads = 1): Promise<Differentiable> {
    for (const { result, args, rules } of this.#steps.toReversed()) {
      const gradient = this.#gradients.get(result);
      if (gradient === undefined) continue;
      for (const [at, rule] of rules(gradient).entries())
        if (this.#varying.has(args[at])) this.#accumulate(args[at], rule());
    }
    const reached = [...this.#gradients].filter(([value]) => this.#variables.includes(value));
    for (const [name, gradient] of reached) this.#backward.output(`d.${name}`, gradient);
    const forward = await openSession(this.#forward, threads);
    const backward = reached.length > 0 ? await openSession(this.#backward, threads) : undefined;
    const saved = [...this.#saved];
    return {
      async run(inputs) {
        const outputs = await forward.run(inputs);
        const kept = Object.fromEntries(
          saved.map((value) => [`kept.${value}`, inputs[value] ?? outputs[`kept.${value}`]]),
        );
        return {
          outputs,
          async backward(gradients) {
            const results = (await backward?.run({ ...kept, ...gradients })) ?? {};
            return Object.fromEntries(reached.map(([name]) => [name, results[`d.${name}`]]));
          },
        };
      },
      async release() {
        await forward.release();
        await backward?.release();
      },
    };
  }

  #record(type: string, args: Value[], attributes: Attributes, rules: Rules): Value {
    const result = this.#forward.op(type, args, attributes);
    if (args.some((arg) => this.#varying.has(arg))) this.#varying.add(result);
    this.#steps.push({ result, args, rules });
    return result;
  }

  /** A forward value, as the backward graph knows it. */
  #keep(value: Value): Value {
    if (!this.#saved.has(value)) {
      this.#saved.add(value);
      this.#backward.input(`kept.${value}`);
      if (!this.#inputs.has(value)) this.#forward.output(`kept.${value}`, value);
    }
    return `kept.${value}`;
  }

  #accumulate(value: Value, gradient: Value): void {
    const earlier = this.#gradients.get(value);
    this.#gradients.set(value, earlier === undefined ? gradient : this.#backward.op("Add", [earlier, gradient]));
  }

  #times(a: Value, b: Value): Value {
    return this.#backward.op("Mul", [a, b]);
  }

  #along(kind: "Sum" | "Mean", dy: Value, y: Value): Value {
    return this.#backward.reduce(kind, this.#times(dy, y), -1);
  }

  /** What is left of `dy` without its part along `y`. */
  #across(kind: "Sum" | "Mean", dy: Value, y: Value): Value {
    return this.#backward.op("Sub", [dy, this.#times(y, this.#along(kind, dy, y))]);
  }

  #columnSums(matrix: Value): Value {
    return this.#backward.reshape(this.#backward.reduce("Sum", matrix, 0), -1);
  }
}
