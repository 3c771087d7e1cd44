// The on-screen robot hand: a small 3D model, painted from back to front on a canvas.
// Model space has y up and z towards the viewer, and the palm is about 1.5 wide.

// Curls run from thumb to little finger, 0 straight and 1 closed. Spreads are in radians.
const POSES = {
  rock: { curls: [1, 1, 1, 1, 1], spreads: [0, 0, 0, 0] },
  paper: { curls: [0, 0, 0, 0, 0], spreads: [-0.13, -0.03, 0.08, 0.22] },
  scissors: { curls: [1, 0, 0, 1, 1], spreads: [-0.27, 0.17, 0, 0] },
  ready: { curls: [0.75, 0.7, 0.72, 0.74, 0.76], spreads: [-0.02, 0, 0.02, 0.04] },
  rest: { curls: [0.2, 0.16, 0.2, 0.25, 0.3], spreads: [-0.06, 0, 0.05, 0.12] },
};
const FINGERS = [
  { x: -0.56, y: 0.72, size: 0.97 },
  { x: -0.19, y: 0.78, size: 1.06 },
  { x: 0.19, y: 0.74, size: 0.98 },
  { x: 0.55, y: 0.64, size: 0.8 },
];
const BONES = [0.56, 0.42, 0.32];
const BENDS = [1.45, 1.65, 1.0];
const THUMB_OPEN = [[-0.5, -0.32, 0.15], [-0.98, -0.02, 0.2], [-1.26, 0.3, 0.2], [-1.46, 0.56, 0.15]];
const THUMB_CLOSED = [[-0.5, -0.32, 0.15], [-0.72, 0.0, 0.62], [-0.34, 0.2, 0.98], [0.06, 0.2, 1.0]];
const PALM = [[-0.6, 0.62], [-0.19, 0.68], [0.2, 0.64], [0.6, 0.54], [0.58, -0.2], [0.36, -0.56], [-0.4, -0.56], [-0.6, -0.2]];

// The time constant of the fingers: a shape is clear after about two of these.
const TRAVEL_MS = 22;
const INK = "#070b17";
const STEEL = "#2c3a5e";
const CALM = matchMedia("(prefers-reduced-motion: reduce)");

const mix = (from, to, fraction) => from.map((value, index) => value + (to[index] - value) * fraction);

function fingerJoints({ x, y, size }, curl, spread) {
  const joints = [[x, y, 0]];
  let bend = 0;
  BONES.forEach((bone, index) => {
    bend += curl * BENDS[index];
    const [along, out] = [Math.cos(bend) * bone * size, Math.sin(bend) * bone * size];
    const [atX, atY, atZ] = joints.at(-1);
    joints.push([atX + Math.sin(spread) * along, atY + Math.cos(spread) * along, atZ + out]);
  });
  return joints;
}

export class RobotHand {
  #curls = POSES.rest.curls;
  #spreads = POSES.rest.spreads;
  #drawnAt = 0;
  #look = "";
  #height = 0;
  pose = "rest";
  wrist = "down";

  // `facing` is 1 for a hand on the right of its opponent, and -1 for one on the left.
  constructor(canvas, glow, facing) {
    Object.assign(this, { canvas, glow, facing, pen: canvas.getContext("2d") });
  }

  // The wrist takes `wristTravelMs` one way.
  draw(now, wristTravelMs) {
    if (this.canvas.hidden) return;
    const rise = ((now - this.#drawnAt) / wristTravelMs) * (this.wrist === "up" ? 1 : -1);
    this.#height = Math.max(0, Math.min(1, this.#height + rise));
    const lift = (1 - Math.cos(Math.PI * this.#height)) / 2;
    const fraction = 1 - Math.exp((this.#drawnAt - now) / (TRAVEL_MS * (this.pose === "rest" ? 8 : 1)));
    this.#drawnAt = now;
    this.#curls = mix(this.#curls, POSES[this.pose].curls, fraction);
    this.#spreads = mix(this.#spreads, POSES[this.pose].spreads, fraction);

    const { canvas, pen } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const sway = CALM.matches ? 0 : Math.sin(now / 1100);
    // The browser may share a small computer with the game, so it paints only what would look different.
    const look = [width, height, sway / 4, lift, ...this.#curls, ...this.#spreads].map((value) => Math.round(value * 100));
    if (String(look) === this.#look) return;
    this.#look = String(look);
    pen.reset();
    const unit = Math.min(width / 3.7, height / 4.3);
    pen.translate(width / 2, height * 0.58);
    pen.scale(unit * this.facing, -unit);
    pen.translate(0.3, -2.2 + 0.35 * lift);
    pen.rotate(0.08 + 0.015 * sway - 0.2 * lift);
    pen.translate(0, 2.2);
    pen.lineCap = pen.lineJoin = "round";

    const [yaw, pitch] = [-0.22 + 0.05 * sway, 0.16];
    const view = ([x, y, z]) => {
      const [right, near] = [x * Math.cos(yaw) + z * Math.sin(yaw), z * Math.cos(yaw) - x * Math.sin(yaw)];
      const depth = near * Math.cos(pitch) + y * Math.sin(pitch);
      const zoom = 1 + depth * 0.07;
      return [right * zoom, (y * Math.cos(pitch) - near * Math.sin(pitch)) * zoom, depth];
    };
    this.#arm(view);
    this.#palm(view);

    const digits = FINGERS.map((finger, index) => ({
      joints: fingerJoints(finger, this.#curls[index + 1], this.#spreads[index]),
      radius: 0.13 + 0.045 * finger.size,
    }));
    digits.push({ joints: THUMB_OPEN.map((open, index) => mix(open, THUMB_CLOSED[index], this.#curls[0])), radius: 0.21 });
    const bones = digits.flatMap(({ joints, radius }) =>
      [0, 1, 2].map((index) => ({
        from: view(joints[index]),
        to: view(joints[index + 1]),
        radius: radius * (1 - 0.05 * index),
        tip: index === 2,
      })),
    );
    bones.sort((a, b) => a.from[2] + a.to[2] - b.from[2] - b.to[2]).forEach((bone) => this.#bone(bone));
  }

  #stroke(points, width, style) {
    const { pen } = this;
    pen.beginPath();
    points.forEach(([x, y]) => pen.lineTo(x, y));
    Object.assign(pen, { lineWidth: width, strokeStyle: style });
    pen.stroke();
  }

  // A polygon with its corners rounded by `radius`.
  #plate(points, radius, style) {
    this.#stroke([...points, points[0]], 2 * radius, style);
    this.pen.fillStyle = style;
    this.pen.fill();
  }

  #disc([x, y], radius, style) {
    const { pen } = this;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fillStyle = style;
    pen.fill();
  }

  // White plastic, lit from `light` and shaded towards `dark`.
  #shell(light, dark) {
    const gradient = this.pen.createLinearGradient(light[0], light[1], dark[0], dark[1]);
    ["#d5e0f4", "#ffffff", "#ccd8ee", "#7c8fb8"].forEach((stop, index) => gradient.addColorStop(index / 3, stop));
    return gradient;
  }

  #arm(view) {
    const flat = (points) => points.map(([x, y]) => view([x, y, 0]));
    const wrist = flat([[-0.3, -0.6], [0.3, -0.6], [0.3, -1.2], [-0.3, -1.2]]);
    this.#plate(wrist, 0.1, INK);
    this.#plate(wrist, 0.07, STEEL);
    for (const y of [-0.84, -0.95]) this.#stroke(flat([[-0.35, y], [0.35, y]]), 0.03, INK);
    const forearm = flat([[-0.42, -1.18], [0.42, -1.18], [0.72, -4.5], [-0.72, -4.5]]);
    this.#plate(forearm, 0.15, INK);
    this.#plate(forearm, 0.12, this.#shell([-0.6, 0], [0.6, 0]));
    this.#stroke(flat([[-0.4, -1.3], [0.4, -1.3]]), 0.15, STEEL);
    this.#stroke(flat([[-0.4, -1.3], [0.4, -1.3]]), 0.07, this.glow);
  }

  #palm(view) {
    const face = (z, scale = 1) => PALM.map(([x, y]) => view([x * scale, y * scale, z]));
    this.#plate(face(-0.25), 0.2, INK);
    this.#plate(face(0.1), 0.2, INK);
    this.#plate(face(-0.25), 0.17, "#5a6c96");
    this.#plate(face(0.1), 0.17, this.#shell([-0.9, 0.4], [1, -0.5]));
    this.#plate(face(0.12, 0.6), 0.13, STEEL);
    const centre = view([0.02, 0.02, 0.14]);
    const halo = this.pen.createRadialGradient(centre[0], centre[1], 0.1, centre[0], centre[1], 0.45);
    halo.addColorStop(0, this.glow);
    halo.addColorStop(1, `${this.glow}00`);
    this.#disc(centre, 0.45, halo);
    this.#disc(centre, 0.25, INK);
    this.#disc(centre, 0.21, this.glow);
    this.#disc(centre, 0.11, "#ffffff");
  }

  #bone({ from, to, radius, tip }) {
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]) || 1;
    let across = [((to[1] - from[1]) / length) * radius, ((from[0] - to[0]) / length) * radius];
    if (across[0] < across[1]) across = across.map((value) => -value);
    const shell = this.#shell([from[0] - across[0], from[1] - across[1]], [from[0] + across[0], from[1] + across[1]]);
    this.#stroke([from, to], 2 * radius + 0.06, INK);
    this.#stroke([from, to], 2 * radius, shell);
    this.#disc(from, radius * 0.62, STEEL);
    this.#disc(from, radius * 0.3, this.glow);
    if (tip) this.#stroke([mix(from, to, 0.85), mix(from, to, 1.1)], radius, `${STEEL}55`);
  }
}
