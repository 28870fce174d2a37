// Makes each two-variable figure live. The problem arrives as data: see live.py.
// All geometry is done in the figure's own units, in which the plot is about 300 across.
"use strict";
{
  const ON_CURVE = 1e-7;
  const atKink = (u) => (Math.abs(u) < 1e-12 ? NaN : Math.sign(u));
  const OPERATIONS = {
    add: (...terms) => terms.reduce((a, b) => a + b),
    mul: (...factors) => factors.reduce((a, b) => a * b),
    xlogx: (u) => (u === 0 ? 0 : u * Math.log(u)),
    sign: atKink,
    step: (u) => (atKink(u) + 1) / 2,
  };

  const dot = (a, b) => a[0] * b[0] + a[1] * b[1];
  const cross = (a, b) => a[0] * b[1] - a[1] * b[0];
  const plus = (a, b, t = 1) => [a[0] + t * b[0], a[1] + t * b[1]];
  const norm = (a) => Math.hypot(...a);
  const apart = (a, b) => norm(plus(a, b, -1));
  const least = (items, cost) => items.reduce((a, b) => (cost(b) < cost(a) ? b : a), items[0]);
  const onesAndPairs = (items) => items.flatMap((a, k) => [[a], ...items.slice(0, k).map((b) => [b, a])]);
  const shown = (x) => String(Number(x.toPrecision(4))).replaceAll("-", "−");

  function mathematics(problem) {
    const { window: [low, high], box, steps, conditions, objective, direction } = problem;
    const scale = [0, 1].map((k) => (high[k] - low[k]) / (box[k + 2] - box[k]));
    const toFigure = (x) => x.map((v, k) => box[k] + (v - low[k]) / scale[k]);
    const toProblem = (p) => p.map((v, k) => low[k] + (v - box[k]) * scale[k]);

    // Returns a function that gives the value and the gradient of f, or of a constraint, at x.
    function evaluate(x) {
      const slots = [...x];
      for (const step of steps) {
        const [name, ...operands] = Array.isArray(step) ? step : [];
        slots.push(name ? (OPERATIONS[name] ?? Math[name])(...operands.map((k) => slots[k])) : step);
      }
      return ({ g }) => ({ value: slots[g[0]], slope: [0, 1].map((k) => slots[g[k + 1]] * scale[k]) });
    }

    // How far outside a condition the point is, roughly; negative inside.
    function excess({ value, slope }) {
      return value && value / (Number.isFinite(norm(slope)) ? norm(slope) : 1e-3);
    }

    function holds(condition, at) {
      const e = excess(at(condition));
      return { "=": Math.abs(e) <= ON_CURVE, "<=": e <= ON_CURVE, "<": e < -ON_CURVE, "!=": Math.abs(e) > ON_CURVE }[condition.op];
    }

    // Newton's method, onto one curve or the corner of two.
    function project(p, curves) {
      for (let k = 0; k < 80 && p.every(Number.isFinite); k++) {
        const [a, b] = curves.map(evaluate(toProblem(p)));
        if ([a, b ?? a].every((g) => Math.abs(excess(g)) < ON_CURVE / 100)) return p;
        const step = b
          ? [a.value * b.slope[1] - b.value * a.slope[1], b.value * a.slope[0] - a.value * b.slope[0]]
          : a.slope.map((s) => s * a.value);
        p = plus(p, step, -1 / (b ? cross(a.slope, b.slope) : dot(a.slope, a.slope)));
      }
      return null;
    }

    // Returns where the point goes when p is asked for: candidates, corners and curves attract it.
    function snapped(p, reach, staysFeasible, from) {
      const at = evaluate(toProblem(p));
      const distance = (c) => Math.abs(excess(at(c))) || 0;
      const closed = conditions.filter((c) => c.op === "=" || c.op === "<=");
      const curves = closed.sort((a, b) => distance(a) - distance(b)).slice(0, 6);
      const feet = onesAndPairs(curves).map((on) => ({ p: project(p, on), pull: on.length }));
      const inView = (q) => q && q[0] >= box[0] && q[0] <= box[2] && q[1] <= box[1] && q[1] >= box[3];
      const allowed = (q) => !staysFeasible || conditions.every((c) => holds(c, evaluate(toProblem(q))));
      const options = [{ p, pull: 0 }, ...feet].filter((o) => inView(o.p) && allowed(o.p));
      const marks = problem.marks.map((mark) => ({ p: toFigure(mark.place), pull: 3, mark }));
      const nearest = least([...options, ...marks], (o) => apart(o.p, p));
      if (!nearest) return null;
      const attracts = (o) => apart(o.p, nearest.p) <= reach && !(from && apart(o.p, from) < 1e-6);
      const near = [...options, ...marks].filter((o) => o === nearest || attracts(o));
      const { p: q, mark } = least(near, (o) => apart(o.p, nearest.p) - 2 * reach * o.pull);
      return mark ? mark.place : toProblem(q);
    }

    // Least squares: the multipliers of these constraints that bring ∇L nearest to zero.
    function fitted(pull, chosen) {
      const [a, b] = chosen.map((c) => c.slope.map((s) => s * c.sign));
      const prices = b ? [cross(b, pull) / cross(a, b), cross(pull, a) / cross(a, b)] : a ? [-dot(pull, a) / dot(a, a)] : [];
      const left = prices.reduce((sum, price, k) => plus(sum, [a, b][k], price), pull);
      const isParallel = b && Math.abs(cross(a, b)) < 1e-6 * norm(a) * norm(b);
      const negative = chosen.filter((c, k) => c.op !== "=" && prices[k] * norm(c.slope) < -1e-9 * norm(pull));
      const miss = isParallel ? Infinity : norm(left) / (norm(pull) || 1);
      return { prices: new Map(chosen.map((c, k) => [c, prices[k]])), miss, negative };
    }

    function examine(x) {
      const at = evaluate(x);
      const beside = evaluate(toProblem(plus(toFigure(x), [0.3, 0.4])));
      // A gradient that is mere rounding error must not be given a huge multiplier.
      const cleaned = (c) => (norm(at(c).slope) < 1e-5 * norm(beside(c).slope) ? [0, 0] : at(c).slope);
      const f = { ...objective, value: at(objective).value, slope: cleaned(objective) };
      const all = conditions.map((c) => ({ ...c, slope: cleaned(c), excess: excess(at(c)), holds: holds(c, at) }));
      const pressed = all.filter((c) => c.multiplier && (c.op === "=" || c.excess >= -ON_CURVE));
      const isSmooth = [f, ...pressed].every((c) => Number.isFinite(norm(c.slope)));
      const pull = f.slope.map((s) => s * direction);
      const sets = [[], ...onesAndPairs(pressed.filter((c) => norm(c.slope) > 0))];
      const fit = least(sets.map((s) => fitted(pull, s)), (s) => s.miss + 1e-8 * s.negative.length + 1e-9 * s.prices.size);
      const slack = [...fit.prices.keys()].filter((c) => c.op !== "=" && !c.holds);
      return { f, pressed, isSmooth, ...fit, slack, broken: all.filter((c) => !c.holds) };
    }

    return { toFigure, snapped, examine };
  }

  // Returns the four conditions, each as its name, whether it holds, and the evidence.
  function conditionsAt({ f, pressed, isSmooth, prices, miss, negative, slack, broken }) {
    const list = (items, say) => items.map(say).join(", ");
    const price = (c) => `${c.multiplier} = ${shown(prices.get(c) ?? 0)}`;
    const balance = pressed.length ? `Best fit: ${list(pressed, price)}` : "No constraint is active";
    const rest = miss > 1e-6 ? `, which leaves ${shown(Number((100 * miss).toPrecision(2)))}% of ∇${f.name} unbalanced.` : ".";
    return [
      ["Stationarity", isSmooth && miss <= 1e-6, isSmooth ? balance + rest : "A gradient has no value here."],
      ["Primal feasibility", !broken.length, broken.length ? `Broken: ${list(broken, (c) => c.text)}.` : "Every constraint holds."],
      ["Dual feasibility", !negative.length, negative.length ? `Negative: ${list(negative, price)}.` : "No inequality’s multiplier is negative."],
      ["Complementary slackness", !slack.length, slack.length ? `Off its boundary, yet ${list(slack, price)}.` : "Only an active constraint has a multiplier."],
    ];
  }

  function make(parent, tag, attributes = {}, text = "") {
    const isDrawn = tag === "svg" || parent instanceof SVGElement;
    const element = document.createElementNS(`http://www.w3.org/${isDrawn ? "2000/svg" : "1999/xhtml"}`, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  }

  function drawArrow(layer, tail, { slope, colour, name }, size, width, sign = "") {
    if (!(norm(slope) > 0 && norm(slope) < Infinity)) return;
    const along = slope.map((s) => (sign ? -s : s) / norm(slope));
    const spot = (a, b) => plus(plus(tail, along, a), [-along[1], along[0]], b);
    const edge = [[0, width / 2], [size - 9, width / 2], [size - 9, 2 + 0.75 * width]];
    const outline = [...edge, [size, 0], ...edge.map(([a, b]) => [a, -b]).reverse()];
    make(layer, "polygon", { points: outline.map((corner) => spot(...corner)).join(" "), fill: colour });
    const [x, y] = width > 2 ? spot(size - 3, 15) : spot(size + 12, 0);
    make(layer, "text", { x, y: y + 4, fill: colour }, `${sign}∇${name}`);
  }

  function enliven(figure) {
    const problem = JSON.parse(figure.dataset.problem);
    const { toFigure, snapped, examine } = mathematics(problem);
    const stage = figure.querySelector(".stage");
    const viewBox = stage.firstElementChild.getAttribute("viewBox");
    const [width, height] = viewBox.split(" ").slice(2);
    const layer = make(stage, "svg", { class: "live", viewBox, "aria-hidden": true });
    const handle = make(stage, "div", { class: "handle", tabindex: 0, role: "application", "aria-label": "The point. Move it with the arrow keys." });
    const panel = make(figure, "figcaption");
    make(panel, "p", {}, "Drag the ring, or select it and use the arrow keys. Values here are rounded.");
    const place = make(panel, "p", { class: "place" });
    const list = make(panel, "ul");
    const verdict = make(panel, "p", { class: "verdict", "aria-live": "polite" });
    const label = make(panel, "label");
    const stay = make(label, "input", { type: "checkbox" });
    label.append(" Stay in the feasible set");
    let x = problem.start;

    function show() {
      const state = examine(x);
      const p = toFigure(x);
      Object.assign(handle.style, { left: `${(100 * p[0]) / width}%`, top: `${(100 * p[1]) / height}%` });
      const value = Number.isFinite(state.f.value) ? `= ${shown(state.f.value)}` : "is undefined";
      const tidy = x.map((v, k) => (Math.abs(v) < 1e-8 * (problem.window[1][k] - problem.window[0][k]) ? 0 : v));
      place.textContent = `At (${problem.variables.join(", ")}) = (${tidy.map(shown).join(", ")}), ${state.f.name} ${value}`;
      const four = conditionsAt(state);
      list.replaceChildren();
      for (const [name, holds, evidence] of four) {
        make(make(list, "li", { "data-holds": holds }, `${holds ? "✓" : "✗"} ${name}`), "small", {}, evidence);
      }
      const mark = problem.marks.find((m) => String(m.place) === String(x));
      const words = four.every(([, holds]) => holds) ? "All four conditions hold." : "The conditions do not all hold.";
      verdict.textContent = mark ? `${words} This point: ${mark.meaning}.` : words;
      layer.replaceChildren();
      if (!figure.classList.contains("moved")) return;
      const showsDescent = problem.direction > 0 && state.pressed.some((c) => c.op !== "=");
      if (showsDescent) drawArrow(layer, p, state.f, 64, 1.5, "−");
      drawArrow(layer, p, state.f, showsDescent ? 56 : 64, showsDescent ? 0.9 : 1.5);
      state.pressed.forEach((c, k) => drawArrow(layer, p, c, 42 - 6 * (k % 4), 2.8));
    }

    function move(p, reach, from) {
      x = snapped(p, reach, stay.checked, from) ?? x;
      figure.classList.add("moved");
      show();
    }

    function follow({ clientX, clientY }) {
      const p = new DOMPoint(clientX, clientY).matrixTransform(layer.getScreenCTM().inverse());
      move([p.x, p.y], 7);
    }

    layer.onclick = follow;
    handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
    layer.onpointerdown = (event) => event.pointerType === "mouse" && handle.setPointerCapture(event.pointerId);
    handle.onpointermove = handle.onpointerup = (event) => handle.hasPointerCapture(event.pointerId) && follow(event);
    handle.onkeydown = (event) => {
      const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      if (!step) return;
      event.preventDefault();
      move(plus(toFigure(x), step, event.shiftKey ? 20 : 4), 3, toFigure(x));
    };
    stay.onchange = () => move(toFigure(x), 1e-6);
    make(panel, "button", { type: "button" }, "Back to the start").onclick = () => {
      x = problem.start;
      figure.classList.remove("moved");
      show();
    };
    show();
  }

  document.querySelectorAll("figure[data-problem]").forEach(enliven);
}
