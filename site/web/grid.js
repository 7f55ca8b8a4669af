// A RISC-V vector instruction at each element width (SEW) and register grouping (LMUL) on one core.

const SEWS = ["e8", "e16", "e32", "e64"];
const LMULS = ["mf8", "mf4", "mf2", "m1", "m2", "m4", "m8"];

/** @param {Form} form */
function vectorType(form) {
    const [sew, lmul, ...rest] = form.variant.split(",");
    return SEWS.includes(sew) && LMULS.includes(lmul) ? [{sew, lmul, manner: rest.join(","), form}] : [];
}

/**
 * One source's row in place of the best figures.
 * @param {CoreRows | undefined} all
 * @param {string} source "" for all
 * @returns {CoreRows}
 */
function rowsOfSource(all, source) {
    const rows = (all ? all.rows : []).filter(row => row.origin.source.id === source);
    /** @param {"latency" | "rthroughput"} name */
    const having = name => rows.find(row => row.status === "ok" && row[name] !== null);
    return all && !source ? all : {rows, hasBest: false, latency: having("latency"),
        rthroughput: having("rthroughput")};
}

/**
 * @param {Form} form
 * @param {CoreRows} shown
 * @param {boolean} isCurrent
 * @param {number} slowest
 * @param {OriginKey} key
 */
function gridCell(form, {rows, latency, rthroughput}, isCurrent, slowest, key) {
    const doubt = [rthroughput, latency].find(row => row && String(row.note).includes("doubtful:"));
    const cell = html("a", {id: `cell-${form.variant}`, "aria-current": String(isCurrent)},
        html("span", "unseen", `${form.variant}: `),
        rthroughput && html("b", "", rangeText(rthroughput.rthroughput), key.mark(rthroughput.origin)),
        latency && html("small", "", rangeText(latency.latency), key.mark(latency.origin)),
        doubt && html("small", {title: doubt.note}, "doubtful"),
        !rthroughput && !latency && html("small", {title: rows.map(remarksOf).join("; ")},
            rows.length ? rows[0].status : "–"));
    if (rthroughput)
        cell.style.setProperty("--heat",
            String(Math.log1p(rangeTop(rthroughput.rthroughput) || 0) / Math.log1p(slowest)));
    return leadToChanged(cell, {...formRoute(form), q: ""});
}

/**
 * @param {Form[]} forms of one opcode, some with a vector type
 * @param {Form} current
 * @param {Core[]} candidates
 * @param {Route} route
 */
async function vectorGrid(forms, current, candidates, route) {
    const typed = forms.flatMap(vectorType), [here] = [...vectorType(current), ...typed];
    const manners = groupBy(typed, type => type.manner);
    const cells = await whenLoaded(
        () => (manners.get(here.manner) || []).map(type => ({...type, byCore: rowsByCore(type.form)})));
    /** @param {Core} core */
    const okRows = core =>
        cells.flatMap(cell => rowsOfSource(cell.byCore.get(core), "").rows).filter(row => row.status === "ok");
    const counts = new Map(candidates.map(core => [core, okRows(core).length]));
    const cores = candidates.filter(core => counts.get(core));
    const [asked] = route.grid ? (await coresNamed(route.grid)).cores.filter(core => cores.includes(core)) : [];
    const core = asked || [...cores].sort((a, b) => Number(counts.get(b)) - Number(counts.get(a)))[0] || candidates[0];
    const used = okRows(core), sources = [...new Set(used.map(row => row.origin.source))];
    const source = sources.some(other => other.id === route.source) ? route.source : "";
    const slowest = Math.max(2, ...used.map(row => rangeTop(row.rthroughput) || 0)), key = new OriginKey(core.isa);
    const lines = LMULS.map(lmul => html("tr", "", html("th", {scope: "row"}, lmul), SEWS.map(sew => {
        const cell = cells.find(other => other.sew === sew && other.lmul === lmul);
        return html("td", "", cell &&
            gridCell(cell.form, rowsOfSource(cell.byCore.get(core), source), cell.form.id === current.id,
                slowest, key));
    })));
    /** @type {[string, string][]} */
    const mannerChoices = [...manners].map(([manner, types]) => [
        (types.find(type => type.sew === here.sew && type.lmul === here.lmul) || types[0]).form.variant,
        manner || "unmasked, largest vl"]);
    /** @type {[string, string][]} */
    const sourceChoices = sources.map(other => [other.id, sourceTitle(other)]);
    return html("section", "",
        html("div", "controls", html("h2", "", `SEW × LMUL on ${core.name}`),
            cores.length > 1 && menu("Core", "grid", core.name, cores.map(other => [other.name, other.name])),
            !route.q && manners.size > 1 && menu("Run", "variant", here.form.variant, mannerChoices),
            sources.length > 1 && tabs("Source of the grid", "source", source, [["", "best"], ...sourceChoices])),
        route.grid && !asked && notice(`“${route.grid}” is none of the cores with figures here; this is ${core.name}.`),
        route.source && !source && notice(`${core.name} has no figures from “${route.source}”; these are its best.`),
        html("div", "beside", table("grid", ["LMUL", ...SEWS], [tableBody(lines)]),
            html("div", "", html("p", "faint", "Reciprocal throughput, and below it latency, in cycles."),
                key.list())));
}
