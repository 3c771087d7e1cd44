// The operator's latency chart. Its view box is a unit for each second across, and 100 high.

import { $, write } from "./dom.js";

const SECONDS = 120;

const milliseconds = (micros) => `${Number((micros / 1000).toPrecision(2))} ms`;

export function showChart(points) {
  const newest = points.at(-1);
  const figures = newest && `typically ${milliseconds(newest.p50_us)}, slow frames ${milliseconds(newest.p99_us)}`;
  write("latency", newest ? `${Math.round(newest.fps)} frames a second: ${figures}` : "No frames are being played.");
  const highest = Math.max(100, ...points.map((point) => point?.p99_us ?? 0));
  const decade = 10 ** Math.floor(Math.log10(highest));
  const top = decade * [1, 2, 5, 10].find((step) => step * decade >= highest);
  write("chart-top", milliseconds(top));
  for (const series of ["p50_us", "p99_us"]) {
    const steps = points.map((point, index) => {
      if (!point) return "";
      const place = `${SECONDS - (points.length - 1 - index)} ${100 - (100 * point[series]) / top}`;
      return points[index - 1] ? `L${place}` : `M${place}h0`;
    });
    $(series).setAttribute("d", steps.join(""));
  }
}
