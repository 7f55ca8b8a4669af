// How alike two assembly lines are. Lines are cut down to words like those of the spelling index, where
// `fadd v3.4s, v1.4s, v7.4s` is `fadd v.4s,v.4s,v.4s`. This only ranks; `perfdb query` resolves a line exactly.

/** @typedef {[RegExp, string][]} Rules */

const NUMBER = /(?:[#$]|(?<![\w.*]))-?(?:0x[0-9a-f]+|\d+(?:\.\d+)?)\b/g;

/** @type {Record<string, Rules>} */
const OPERAND_RULES = {
    aarch64: [
        [/\b(sp|xzr|lr|fp)\b/g, "x"], [/\bw(sp|zr)\b/g, "w"], [/(?<![\w.])([xwvzpbhsdq]|pn)\d+\b/g, "$1"],
        [/\{\s*([^,{}\s]+)(\s*,\s*\1){3}\s*\}/g, "$1*4"], [/\{\s*([^,{}\s]+)(\s*,\s*\1){2}\s*\}/g, "$1*3"],
        [/\{\s*([^,{}\s]+)\s*,\s*\1\s*\}/g, "$1*2"], [/\{\s*(v[^,{}\s]*)\s*\}/g, "$1*1"],
        [/\{\s*(z[^,{}\s]*)\s*\}/g, "$1"], [/\[\d+\]/g, "[]"], [NUMBER, "#"], [/(?<![\w)\]])\.l\w+/g, "#"],
        [/\b(eq|ne|hs|cs|lo|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)\b/g, "#"], [/,\s*#(,\s*mul vl)?\s*\]/g, "]"],
        [/(lsl|lsr|asr|ror|msl|[su]xt[bhwx])\s*#\s*$/g, "$1"],
    ],
    riscv64: [
        [/\b(f[tsa]?\d+)\b/g, "f"], [/\b([xtsa]\d+|zero|ra|sp|gp|tp|fp)\b/g, "x"], [/\bv\d+\b(?!\.t)/g, "v"],
        [NUMBER, "#"], [/(?<!\w)\.l\w+/g, "#"], [/#\(/g, "("],
    ],
    x86_64: [
        [/\bbyte ptr\s*(\w+:)?\[.*?\]/g, "m8"], [/\bword ptr\s*(\w+:)?\[.*?\]/g, "m16"],
        [/\bdword ptr\s*(\w+:)?\[.*?\]/g, "m32"], [/\bqword ptr\s*(\w+:)?\[.*?\]/g, "m64"],
        [/\bxmmword ptr\s*(\w+:)?\[.*?\]/g, "m128"], [/\bymmword ptr\s*(\w+:)?\[.*?\]/g, "m256"],
        [/\bzmmword ptr\s*(\w+:)?\[.*?\]/g, "m512"], [/\[.*?\]|[^\s,(]*\([%,].*?\)/g, "m"], [/%/g, ""],
        [/\b(r[a-d]x|r[sd]i|r[sb]p|r\d+)\b/g, "q"], [/\b(e[a-d]x|e[sd]i|e[sb]p|r\d+d)\b/g, "d"],
        [/\b([a-d]x|[sd]i|[sb]p|r\d+w)\b/g, "w"], [/\b([a-d][lh]|[sd]il|[sb]pl|r\d+b)\b/g, "b"],
        [/\b([xyzt])mm\d+\b/g, "$1"], [/\b(k|mm)\d\b/g, "$1"], [/\bst(\(\d\))?/g, "st"], [/\{r[nduz]-sae\}/g, "{r}"],
        [NUMBER, "#"], [/(?<!\w)\.l\w+/g, "#"],
    ],
};

/** @param {string} operands */
function shapeWords(operands) {
    return operands.match(/[\w.*/]+|[#[\]{}!(]/g) || [];
}

/**
 * Drops a label, a comment and prefixes.
 * @param {string} line in lower case
 */
function splitLine(line) {
    const bare = line.replace(/^\s*[\w.$]+:\s|(\/\/|;|\s#\s).*/g, "").replace(/^(\s*(lock|rep\w*|\{\w+\})\s)+/, "");
    const [, mnemonic, operands] = /^\s*(\S*)\s*([^]*)/.exec(bare) || ["", "", ""];
    return {mnemonic, operands};
}

/** @param {string} isa @param {string} operands */
function operandWords(isa, operands) {
    const words = shapeWords(OPERAND_RULES[isa].reduce((text, [from, to]) => text.replace(from, to), operands));
    const isIntel = isa === "x86_64" && operands && !/[%$]/.test(operands);
    return isIntel ? [...words, "i"] : words;
}

/**
 * 1 for equal lists, 0 for lists with nothing in common.
 * @param {string[]} left
 * @param {string[]} right
 */
function likeness(left, right) {
    let common = new Array(right.length + 1).fill(0);
    for (const word of left) {
        const next = [0];
        right.forEach((other, at) => {
            const gain = word === other ? 1 : word[0] === other[0] ? 0.5 : 0;
            next.push(Math.max(common[at] + gain, common[at + 1], next[at]));
        });
        common = next;
    }
    return left.length + right.length ? 2 * common[right.length] / (left.length + right.length) : 1;
}

/**
 * In a shape's mnemonic `?` stands for a condition.
 * @param {string} pattern
 * @param {string} mnemonic
 */
function isMnemonicOf(pattern, mnemonic) {
    const [stem, ending] = pattern.split("?");
    if (ending === undefined)
        return pattern === mnemonic;
    return mnemonic.startsWith(stem) && mnemonic.endsWith(ending) &&
        /^(n?([ezscop]|[abgl]e?)|eq|[hclv]s|lo|[cv]c|mi|pl|hi|[lg]t)$/.test(
            mnemonic.slice(stem.length, mnemonic.length - ending.length));
}
