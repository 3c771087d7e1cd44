// Draws the camera's pictures, with the tracked hand and the play area.

// Pictures are drawn larger than they come, so that the marks on them stay sharp.
const WIDTH = 640;

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const [HUMAN, NIGHT] = ["human", "night"].map(colour);

// A still has a `jpeg` if it came over the network. The caller closes what it gets.
export function decode(still) {
  if (still.bitmap) return createImageBitmap(still.bitmap);
  const bytes = Uint8Array.from(atob(still.jpeg), (letter) => letter.charCodeAt(0));
  return createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
}

// `box`, `area` and `crop` are [left, top, right, bottom] in fractions of the picture.
// Each of `columns` gets its number.
export function paint(canvas, bitmap, { box, area, columns = [], mirrored, crop = [0, 0, 1, 1] }) {
  const [cropWidth, cropHeight] = [crop[2] - crop[0], crop[3] - crop[1]];
  const width = WIDTH / cropWidth;
  const height = (width * bitmap.height) / bitmap.width;
  const shownHeight = Math.round(height * cropHeight);
  if (canvas.width !== WIDTH || canvas.height !== shownHeight) [canvas.width, canvas.height] = [WIDTH, shownHeight];
  const pen = canvas.getContext("2d");
  pen.setTransform(mirrored ? -1 : 1, 0, 0, 1, mirrored ? WIDTH : 0, 0);
  pen.translate(-crop[0] * width, -crop[1] * height);
  pen.drawImage(bitmap, 0, 0, width, height);
  const pixels = (fractions) => fractions.map((fraction, index) => fraction * (index % 2 ? height : width));

  if (area) {
    const [left, top, right, bottom] = pixels(area);
    pen.beginPath();
    pen.rect(0, 0, width, height);
    pen.rect(left, top, right - left, bottom - top);
    pen.fillStyle = "rgb(10 16 32 / 70%)";
    pen.fill("evenodd");
  }
  if (box) {
    const [left, top, right, bottom] = pixels(box);
    const arm = Math.min(right - left, bottom - top) / 4;
    pen.beginPath();
    for (const [x, inX] of [[left, arm], [right, -arm]]) {
      for (const [y, inY] of [[top, arm], [bottom, -arm]]) {
        pen.moveTo(x + inX, y);
        pen.lineTo(x, y);
        pen.lineTo(x, y + inY);
      }
    }
    Object.assign(pen, { strokeStyle: HUMAN, lineWidth: 8, lineCap: "round", lineJoin: "round" });
    pen.stroke();
  }
  Object.assign(pen, { font: "bold 34px sans-serif", textAlign: "center", textBaseline: "middle" });
  columns.forEach((column, index) => {
    pen.fillStyle = HUMAN;
    pen.fillRect(column * width - 22, 0, 44, 44);
    pen.fillStyle = NIGHT;
    pen.fillText(index + 1, column * width, 24);
  });
}

// A live picture. Frames that come while one is being decoded are skipped, except for the newest.
export class LivePicture {
  #busy = false;
  #next = null;

  constructor(canvas) {
    this.canvas = canvas;
  }

  async show(still, options) {
    this.#next = { still, options };
    if (this.#busy) return;
    this.#busy = true;
    try {
      for (let job; (job = this.#next); ) {
        this.#next = null;
        if (!job.still) {
          this.canvas.getContext("2d").reset();
          continue;
        }
        const bitmap = await decode(job.still);
        paint(this.canvas, bitmap, { box: job.still.box, ...job.options });
        bitmap.close();
      }
    } finally {
      this.#busy = false;
    }
  }
}
