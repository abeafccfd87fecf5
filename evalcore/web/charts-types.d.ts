// What charts.js gets from Streamlit, and the part of Plotly that it uses. Only the type checker reads this file.

export interface Chart {
  data: { figure: string; library: string };
  parentElement: HTMLElement;
  setTriggerValue(name: string, value: unknown): void;
}

type Figure = [traces: unknown[], layout: object, config: object];

export interface Plot extends HTMLElement {
  newest: Figure;
  sizer?: ResizeObserver;
  on(event: "plotly_click", listener: (click: { points: { customdata?: unknown[] }[] }) => void): void;
  removeAllListeners(event: string): void;
}

declare global {
  const Plotly: {
    react(plot: Plot, ...figure: Figure): Promise<unknown>;
    purge(plot: Plot): void;
    Plots: { resize(plot: Plot): void };
  };
}
