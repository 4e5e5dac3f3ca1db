// Draws the level as paths, and the particles as pixels whose light adds up.

const BACKGROUND = "#06080e";
/** The fill and the stroke of each `Style`. */
const STYLES = [["#1d2230", "#4a5368"], ["#2c3345", "#6e7994"], ["#6d6552", "#a39877"], ["#5b3468", "#c583d6"], [BACKGROUND, "#262c3c"]];
/** The longer side of the particles' picture, in pixels. */
const RESOLUTION = 1024;
const [HOT, COLD, ASLEEP, LEAKED] = [[255, 190, 90], [230, 80, 30], [20, 150, 255], [82, 255, 143]];
const SAND = [[232, 170, 84], [190, 104, 58], [246, 214, 150], [214, 134, 66]];
const GRAINS_A_SHADE = 300;
/** Sleepers lie in one line, so their tint is this many pixels high. */
const SLEEPER_HEIGHT = 3;
/** A spark at this speed is as hot as any. */
const HOT_SPEED = 350;
/** With more particles than this, each is dimmer. */
const BRIGHT_COUNT = 30_000;

const within = (value, low, high) => Math.min(Math.max(value, low), high);
const hasBit = (words, row) => (words[row >> 5] >> (row & 31)) & 1;

export class Painter {
  #canvas;
  #context;
  #layer = document.createElement("canvas");
  #image;
  #scale;
  #paths;

  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d", { alpha: false });
  }

  /** For a scene of this size, whose origin is its lower left corner. */
  open(width, height) {
    Object.assign(this, { width, height });
    this.#scale = RESOLUTION / Math.max(width, height);
    this.#image = new ImageData(Math.round(width * this.#scale), Math.round(height * this.#scale));
    Object.assign(this.#layer, { width: this.#image.width, height: this.#image.height });
    document.body.style.setProperty("--aspect", width / height);
  }

  /** The point of the scene that is nearest to a pointer. */
  pointOf({ clientX, clientY }) {
    const box = this.#canvas.getBoundingClientRect();
    const [across, up] = [(clientX - box.left) / box.width, (box.bottom - clientY) / box.height];
    return [within(across, 0, 1) * this.width, within(up, 0, 1) * this.height];
  }

  start() {
    this.#paths = STYLES.map(() => new Path2D());
  }

  addCollider(style, outline) {
    const path = this.#paths[style];
    path.moveTo(outline[0], outline[1]);
    for (let at = 2; at < outline.length; at += 2) path.lineTo(outline[at], outline[at + 1]);
    path.lineTo(outline[0], outline[1]);
  }

  /** Returns how many are in play, and how many of those lie still. */
  setParticles([x, y, vx, vy, radii], asleep, leaked, tintsSleepers) {
    const { data, width, height } = this.#image;
    new Uint32Array(data.buffer).fill(0xff000000);
    const scale = this.#scale;
    const glow = 0.6 * Math.min(1, Math.sqrt(BRIGHT_COUNT / x.length));
    let [inPlay, still] = [0, 0];
    for (let row = 0; row < x.length; row++) {
      if (radii[row] < 0) continue;
      inPlay++;
      still += hasBit(asleep, row);
      const column = x[row] * scale;
      const line = height - y[row] * scale;
      const isTinted = tintsSleepers && hasBit(asleep, row);
      if (hasBit(leaked, row)) {
        // One that has left the scene is shown on its edge.
        this.#disc(within(column, 4, width - 4), within(line, 4, height - 4), 3, LEAKED);
      } else if (radii[row] * scale > 1.5) {
        this.#disc(column, line, radii[row] * scale, isTinted ? ASLEEP : SAND[Math.floor(row / GRAINS_A_SHADE) % SAND.length]);
      } else if (column >= 0 && column < width && line >= SLEEPER_HEIGHT && line < height) {
        const at = 4 * ((line | 0) * width + (column | 0));
        const heat = Math.min(1, (Math.abs(vx[row]) + Math.abs(vy[row])) / HOT_SPEED);
        for (let part = 0; part < 3; part++) {
          if (!isTinted) data[at + part] += glow * (COLD[part] + heat * (HOT[part] - COLD[part]));
          else for (let up = 1; up <= SLEEPER_HEIGHT; up++) data[at - 4 * up * width + part] = ASLEEP[part];
        }
      }
    }
    return { inPlay, still };
  }

  #disc(middleX, middleY, radius, colour) {
    const { data, width, height } = this.#image;
    const [left, right] = [Math.max(0, Math.floor(middleX - radius)), Math.min(width, middleX + radius)];
    for (let line = Math.max(0, Math.floor(middleY - radius)); line < Math.min(height, middleY + radius); line++) {
      for (let column = left; column < right; column++) {
        const cover = Math.min(1, radius - Math.sqrt((column + 0.5 - middleX) ** 2 + (line + 0.5 - middleY) ** 2));
        for (let part = 0; part < 3 && cover > 0; part++) data[4 * (line * width + column) + part] += cover * colour[part];
      }
    }
  }

  /** Shows what has been added since `start`, and the outline of a tool if there is a `cursor`. */
  finish(cursor) {
    const [canvas, context] = [this.#canvas, this.#context];
    const density = Math.min(devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * density));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });

    context.setTransform(width / this.width, 0, 0, -height / this.height, 0, height);
    context.globalCompositeOperation = "source-over";
    context.fillStyle = BACKGROUND;
    context.fillRect(0, 0, this.width, this.height);
    context.lineJoin = "bevel";
    STYLES.forEach(([fill, stroke], style) => {
      // The fill covers the inner half of each stroke, and so the joints between colliders.
      context.strokeStyle = stroke;
      context.lineWidth = 2.5;
      context.stroke(this.#paths[style]);
      context.fillStyle = fill;
      context.fill(this.#paths[style]);
    });
    if (cursor) {
      context.strokeStyle = "#e6eaf4";
      context.lineWidth = 1;
      context.stroke(cursor);
    }

    this.#layer.getContext("2d").putImageData(this.#image, 0, 0);
    context.resetTransform();
    context.globalCompositeOperation = "lighter";
    context.drawImage(this.#layer, 0, 0, width, height);
  }
}
