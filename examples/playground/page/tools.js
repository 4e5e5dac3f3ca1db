// What a mouse or a finger does to the scene.

const WALL_RADIUS = 3;
/** A wall gets a new link when the pointer has gone this far. */
const LINK_LENGTH = 8;
/** A slope is made of strips of about this width, so that it can be dug bit by bit. */
const STRIP_WIDTH = 16;
const SPADE_RADIUS = 14;
const POURING_RADIUS = 10;

const distance = ([ax, ay], [bx, by]) => Math.hypot(bx - ax, by - ay);
const lowFirst = (a, b) => (a[1] <= b[1] ? [a, b] : [b, a]);

/** The two ends of each of the equal pieces of a line. There is at least one. */
function pieces(from, to, count) {
  const length = Math.max(1, Math.round(count));
  const point = (at) => from.map((start, axis) => start + ((to[axis] - start) * at) / length);
  return Array.from({ length }, (_, at) => [point(at), point(at + 1)]);
}

function circle([x, y], radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

/**
 * A stroke is at a point `at`, and has been dealt with up to `from`. `move` is called as it starts and goes on, `hold`
 * in each frame, and `end` as it ends. `call` calls Rust.
 */
const TOOLS = {
  pour: {
    hint: "Hold to pour particles.",
    cursor: (at) => circle(at, POURING_RADIUS),
    hold: (call, { at }) => call("pour", ...at),
  },
  wall: {
    hint: "Drag to draw a wall.",
    cursor: (at) => circle(at, WALL_RADIUS),
    move(call, stroke) {
      if (distance(stroke.from, stroke.at) >= LINK_LENGTH) this.end(call, stroke);
    },
    end(call, stroke) {
      const { from, at } = stroke;
      for (const link of pieces(from, at, distance(from, at) / LINK_LENGTH)) call("add_wall", ...link.flat(), WALL_RADIUS);
      stroke.from = at;
    },
  },
  slope: {
    hint: "Drag along the slope that you want.",
    cursor(at, from = at) {
      const [[lowX, lowY], [highX, highY]] = lowFirst(from, at);
      return new Path2D(`M ${lowX} ${lowY} H ${highX} V ${highY} Z`);
    },
    end(call, { from, at }) {
      if (distance(from, at) < LINK_LENGTH) return;
      const [foot, top] = lowFirst(from, at);
      for (const [low, high] of pieces(foot, top, Math.abs(top[0] - foot[0]) / STRIP_WIDTH)) {
        call("add_slope", ...low, ...high);
        if (low[1] > foot[1]) call("add_box", ...low, high[0], foot[1]);
      }
    },
  },
  dig: {
    hint: "Drag to dig. The outer walls stay.",
    cursor: (at) => circle(at, SPADE_RADIUS),
    move(call, stroke) {
      const { from, at } = stroke;
      for (const [, end] of pieces(from, at, distance(from, at) / SPADE_RADIUS)) call("dig", ...end, SPADE_RADIUS);
      stroke.from = at;
    },
  },
};

export class Tools {
  #call;
  #tool = TOOLS.pour;
  /** By pointer, so that several fingers can draw at once. */
  #strokes = new Map();
  #hover;

  constructor(canvas, painter, call) {
    this.#call = call;
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      const at = painter.pointOf(event);
      canvas.setPointerCapture(event.pointerId);
      this.#strokes.set(event.pointerId, { from: at, at });
      canvas.onpointermove(event);
    };
    canvas.onpointermove = (event) => {
      this.#hover = painter.pointOf(event);
      const stroke = this.#strokes.get(event.pointerId);
      if (!stroke) return;
      stroke.at = this.#hover;
      this.#tool.move?.(call, stroke);
    };
    canvas.onpointerup = (event) => {
      const stroke = this.#strokes.get(event.pointerId);
      if (!stroke) return;
      // A tap may be over before the next frame.
      (this.#tool.end ?? this.#tool.hold)?.call(this.#tool, call, stroke);
      this.#strokes.delete(event.pointerId);
    };
    canvas.onpointercancel = (event) => this.#strokes.delete(event.pointerId);
    canvas.onpointerleave = () => (this.#hover = undefined);
  }

  /** Returns how the tool is used. */
  choose(name) {
    this.#tool = TOOLS[name];
    return this.#tool.hint;
  }

  cancel() {
    this.#strokes.clear();
  }

  hold() {
    for (const stroke of this.#strokes.values()) this.#tool.hold?.(this.#call, stroke);
  }

  get cursor() {
    const [stroke] = this.#strokes.values();
    return stroke ? this.#tool.cursor(stroke.at, stroke.from) : this.#hover && this.#tool.cursor(this.#hover);
  }
}
