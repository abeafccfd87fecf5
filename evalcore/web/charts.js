// @ts-check
// Draws a Plotly figure in the page's theme. A new figure updates the old one in place.

/** @import { Chart, Plot } from "./charts-types.js" */

const CONFIG = {
  displaylogo: false,
  doubleClick: false,
  showTips: false,
  modeBarButtons: [["toImage"]],
  toImageButtonOptions: { format: "svg" },
};
const USUAL_HEIGHT = 450;

/** @param {Element} element */
function themed(element) {
  /** @param {string} name */
  const theme = (name) => getComputedStyle(element).getPropertyValue(`--st-${name}`);
  const [text, background, line] = ["text-color", "background-color", "border-color"].map(theme);
  const title = { standoff: 14, font: { size: 14 } };
  const axis = { automargin: true, gridcolor: line, zerolinecolor: line, ticklabelstandoff: 4, title };
  return {
    font: { family: theme("font"), size: 13, color: text },
    paper_bgcolor: background,
    plot_bgcolor: background,
    hoverlabel: { bgcolor: background, bordercolor: line, font: { family: theme("font"), color: text } },
    modebar: { bgcolor: background, color: text, activecolor: theme("primary-color") },
    xaxis: { ...axis, showgrid: false, zeroline: false },
    yaxis: axis,
    margin: { l: 8, r: 8, t: 24, b: 8 },
    legend: { orientation: "h", y: 1, yanchor: "bottom", x: 0 },
    dragmode: false, // a finger on the chart scrolls the page
    hovermode: "closest",
  };
}

/** @param {HTMLElement} parent */
function plotIn(parent) {
  if (!parent.querySelector(".chart")) {
    const frame = parent.appendChild(document.createElement("div"));
    frame.className = "chart";
    frame.style.overflow = "auto hidden";
    frame.append(document.createElement("div"));
  }
  return /** @type {Plot} */ (parent.querySelector(".chart > div"));
}

/** @param {Chart} chart */
export default async function ({ data, parentElement, setTriggerValue }) {
  const plot = plotIn(parentElement);
  const { data: traces, layout } = JSON.parse(data.figure);
  plot.style.height = `${layout.height ?? USUAL_HEIGHT}px`;
  plot.style.minWidth = `${layout.meta?.least_width ?? 0}px`;
  Object.assign(layout.template.layout, themed(plot));
  // A constant uirevision keeps the series that the viewer has hidden.
  plot.newest = [traces, { ...layout, height: undefined, autosize: true, uirevision: 1 }, CONFIG];
  await import(new URL(data.library, location.href).href);
  // Redrawing between a press and its release would cancel the click.
  while (plot.matches(":active")) await new Promise((resume) => setTimeout(resume, 50));
  await Plotly.react(plot, ...plot.newest);
  plot.removeAllListeners("plotly_click");
  plot.on("plotly_click", ({ points: [{ customdata }] }) => customdata && setTriggerValue("clicked", customdata[0]));
  if (!plot.sizer) {
    plot.sizer = new ResizeObserver(() => plot.offsetWidth && Plotly.Plots.resize(plot));
    plot.sizer.observe(plot);
  }
  return () => {
    plot.sizer?.disconnect();
    Plotly.purge(plot);
  };
}
