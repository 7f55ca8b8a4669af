// Search by opcode, mnemonic or assembly line.

const SHOWN_HITS = 40;

/** @typedef {{isa: string, opcode: string, asm: string, mnemonic: string, folded: string}} Entry */
/** @typedef {{entry: Entry, score: number}} Hit */

/** @param {string} text */
function literally(text) {
    return text.replace(/[^\w]/g, "\\$&");
}

/**
 * The opcodes whose line begins with a match of the pattern.
 * @param {Index} index
 * @param {string} pattern
 * @returns {Entry[]}
 */
function findEntries(index, pattern) {
    return (index.match(new RegExp(`(?:^|\\n)(?:${pattern})[^\\n]*`, "gi")) || []).map(line => {
        const cells = line.split("\t"), opcode = cells[0].trimStart();
        return {opcode, folded: opcode.toLowerCase(), mnemonic: cells[1], isa: cells[2], asm: cells[3]};
    });
}

/** @param {Entry} entry @param {string} term as typed @param {string} folded */
function nameScore(entry, term, folded) {
    if (entry.folded === folded)
        return entry.opcode === term ? 6 : 4;
    if (entry.mnemonic === folded)
        return 3;
    if (entry.mnemonic.startsWith(folded) || entry.folded.startsWith(folded))
        return 0.2;
    return entry.folded.includes(folded) || entry.mnemonic.includes(folded) ? 0.1 : 0;
}

/**
 * Scores by ISA and opcode, from every spelling of the mnemonic.
 * @param {Catalogue} catalogue
 * @param {string} mnemonic
 * @param {Record<string, string[]>} words by ISA
 */
async function spellingScores(catalogue, mnemonic, words) {
    /** @type {Spelling[][]} */
    const lists = await Promise.all([(mnemonic + " ").slice(0, 2), mnemonic[0] + "?"].map(
        key => catalogue.loadList("spellings", key)));
    /** @type {Map<string, number>} */
    const scores = new Map();
    const near = lists.flatMap(list => list.filter(row => row[1].startsWith(mnemonic) || row[1].includes("?")));
    near.forEach(([isa, shape, opcode], place) => {
        const end = shape.indexOf(" "), key = `${isa} ${opcode}`;
        if (!isMnemonicOf(shape.slice(0, end), mnemonic))
            return;
        // Among equals, the assembler's ordinary choice is listed first.
        const score = 1.01 + likeness(words[isa], shapeWords(shape.slice(end))) - place * 1e-9;
        scores.set(key, Math.max(score, scores.get(key) || 0));
    });
    return scores;
}

/** @param {Catalogue} catalogue @param {string} term */
async function search(catalogue, term) {
    const folded = term.toLowerCase();
    const {mnemonic, operands} = splitLine(folded);
    const words = Object.fromEntries(Object.keys(OPERAND_RULES).map(isa => [isa, operandWords(isa, operands)]));
    /** @type {[Index, Map<string, number>]} */
    const [index, spelled] = await Promise.all([load("index"), spellingScores(catalogue, mnemonic, words)]);
    const spelledOpcodes = new Set([...spelled.keys()].map(key => key.slice(key.indexOf(" ") + 1)));
    const cell = "[^\\t\\n]*", name = literally(mnemonic);
    const patterns = [operands ? `${cell}\\t${name}\\t` : `(?:${cell}\\t)?${cell}?${name}`,
        ...[...spelledOpcodes].map(opcode => `${literally(opcode)}\\t`)];
    /** @type {Hit[]} */
    const hits = [];
    for (const entry of findEntries(index, patterns.join("|"))) {
        let score = operands ? 0 : nameScore(entry, term, mnemonic);
        if (operands && entry.mnemonic === mnemonic)
            score = 1 + likeness(words[entry.isa],
                operandWords(entry.isa, splitLine(entry.asm.toLowerCase()).operands));
        if (spelledOpcodes.has(entry.opcode))
            score = Math.max(score, spelled.get(`${entry.isa} ${entry.opcode}`) || 0);
        if (score > 0 && mnemonic)
            hits.push({entry, score});
    }
    return hits.sort((a, b) => b.score - a.score || a.entry.opcode.length - b.entry.opcode.length);
}

/** @param {Catalogue} catalogue @param {Route} route @returns {Promise<Child[]>} */
async function searchView(catalogue, route) {
    const term = route.q.trim().slice(0, 200), all = await search(catalogue, term);
    const byIsa = groupBy(all, hit => hit.entry.isa), hits = byIsa.get(route.isa) || all;
    const shown = hits.slice(0, route.all ? hits.length : SHOWN_HITS);
    if (!hits.length)
        return [html("p", "empty", `Nothing matches “${term}”. Try the mnemonic alone, or a part of it.`)];
    /** @type {[string, string][]} */
    const isas = [...byIsa].map(([isa, group]) => [isa, `${isa} (${group.length})`]);
    const masked = /v0\.t/.test(term) ? "e32,m1,masked" : "";
    return [
        html("div", "controls",
            html("span", "faint", counted(hits.length, "opcode"), /\s/.test(term) &&
                ", the nearest to this line first"),
            isas.length > 1 && tabs(route, "isa", byIsa.has(route.isa) ? route.isa : "", [["", "all"], ...isas])),
        html("div", "hits", shown.map(({entry}) =>
            link({form: entry.opcode, isa: entry.isa, variant: masked},
                html("strong", "code", entry.opcode), html("code", "", entry.asm), html("span", "tag", entry.isa)))),
        shown.length < hits.length && html("p", "", link({...route, all: "1"}, "Show them all")),
    ];
}
