// The microkernel suites: a chart for each metric of a run.

const LINE_COLOURS = 8;

/**
 * @typedef {object} KernelFigure
 * @property {string} kernel
 * @property {string} stage
 * @property {Record<string, unknown>} parameters
 * @property {string} measure the metric with its unit
 * @property {number} value
 * @property {Figure} spread
 */

/**
 * Tells figures apart by their kernel, their stage and the parameters that differ within that stage.
 * @param {KernelFigure[]} figures
 * @returns {(item: KernelFigure) => string}
 */
function labeller(figures) {
    const hasKernels = groupBy(figures, item => item.kernel).size > 1, stages = groupBy(figures, item => item.stage);
    return ({kernel, stage, parameters}) => [
        hasKernels || !stage ? kernel : "", stage,
        ...Object.entries(parameters)
            .filter(([name, value]) => (stages.get(stage) || []).some(other => other.parameters[name] !== value))
            .map(([name, value]) => value === true ? name : value === false ? "" : `${name}=${value}`),
    ].filter(Boolean).join(" ");
}

/** @param {KernelFigure} item */
function valueText({measure, value}) {
    if (measure.endsWith("(flag)"))
        return value ? "yes" : "no";
    // A cosine differs from 1 only far behind the point.
    return String(Number(value.toPrecision(Math.abs(value - 1) < 0.001 || value >= 1e4 ? 7 : 4)));
}

/** @param {string} title @param {KernelFigure[]} figures */
function barChart(title, figures) {
    const label = labeller(figures), largest = Math.max(...figures.map(item => Math.abs(item.value))) || 1;
    return html("figure", "", html("h3", "", title), html("div", "bars", figures.flatMap(item => [
        html("span", "", label(item)), bar(item.value / largest),
        html("span", "number", valueText(item),
            Boolean(item.spread) && html("span", "faint", ` ±${(100 * Number(item.spread)).toFixed(0)}%`)),
    ])));
}

/**
 * One line for each stage, over the size.
 * @param {string} title
 * @param {KernelFigure[]} figures
 */
function lineChart(title, figures) {
    /** @param {KernelFigure} item */
    const size = item => Number(item.parameters.size);
    const {chart, x, y} = logChart(480, 340, {title: "size", values: figures.map(size)},
        {title: "", values: figures.map(item => item.value)});
    const legend = [...groupBy(figures, item => item.stage || item.kernel)].map(([stage, line], place) => {
        const colour = `series-${place % LINE_COLOURS}`;
        line.sort((a, b) => size(a) - size(b));
        chart.append(svg("g", {class: colour},
            svg("polyline", {points: line.map(item => `${x.place(size(item))},${y.place(item.value)}`).join(" ")}),
            line.map(item => svg("circle", {cx: x.place(size(item)), cy: y.place(item.value), r: 3},
                svg("title", {}, `${stage} at ${size(item)}: ${figure(item.value)}`)))));
        return html("span", "", html("b", colour, "● "), stage);
    });
    return html("figure", "", html("h3", "", title), chart, html("div", "legend", legend));
}

/**
 * Whether each stage was timed once at each of several sizes.
 * @param {KernelFigure[]} figures
 */
function isSweep(figures) {
    return figures.every(item => item.value > 0 && Number(item.parameters.size) > 0) &&
        groupBy(figures, item => String(item.parameters.size)).size > 3 &&
        groupBy(figures, item => `${item.stage} ${item.parameters.size}`).size === figures.length;
}

/** @param {KernelFigure[]} figures */
function runCharts(figures) {
    const measures = [...groupBy(figures, item => item.measure)];
    const facts = measures.filter(([measure, group]) => group.length === 1 || measure.endsWith("(flag)"));
    const charts = measures.filter(entry => !facts.includes(entry)).flatMap(([measure, group]) => {
        const kernels = [...groupBy(group, item => item.kernel)];
        return kernels.every(([, own]) => isSweep(own)) ?
            kernels.map(([kernel, own]) => lineChart(`${kernel}: ${measure}`, own)) : [barChart(measure, group)];
    });
    const singles = facts.flatMap(([, group]) => group).map(item =>
        html("tr", "", html("td", "", `${item.kernel} ${item.stage}`), html("td", "", item.measure),
            html("td", "number", valueText(item))));
    return html("div", "figures", charts,
        singles.length > 0 &&
            html("figure", "", table("", ["Kernel", "Metric", "#Value"], [html("tbody", "", singles)])));
}

/** @param {Catalogue} catalogue @param {Route} route @returns {Promise<Child[]>} */
async function kernelsView(catalogue, route) {
    const suites = catalogue.contents.kernels, suite = suites.includes(route.suite) ? route.suite : suites[0];
    const title = html("h1", "", "Kernel suites");
    if (!suites.length)
        return [title, html("p", "empty", "This database holds no run of a kernel suite. perfdb measure makes one.")];
    /** @type {StoredKernelRow[]} */
    const all = await catalogue.loadList("kernels", suite);
    const runs = groupBy(all, ([source, core, device]) =>
        [device, core !== null && catalogue.coreById[core].name,
            catalogue.sources[source].id].filter(Boolean).join(" · "));
    const run = runs.has(route.run) ? route.run : [...runs.keys()][0], rows = runs.get(run) || [];
    const source = catalogue.sources[rows[0][0]];
    const figures =
        rows.flatMap(([, , , kernel, stage, parameters, metric, unit, value, spread]) => value === null ? [] :
        [{kernel, stage: stage || "", parameters: parameters || {}, measure: `${metric} (${unit})`, value, spread}]);
    return [
        title,
        html("div", "controls", tabs({page: "kernels"}, "suite", suite, suites.map(name => [name, name])),
            menu({...route, suite}, "run", run, [...runs.keys()].map(name => [name, name]))),
        html("p", "", html("span", "tag measured", "measured"), ` ${suite}, in `,
            link({page: "sources", source: source.id}, source.id), source.credit && `, by ${source.credit}`),
        runCharts(figures),
    ];
}
