const CARD_ISSUER =
  /^(?:4(?:\d{12}|\d{15}|\d{18})|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:35|6\d)\d{14,17})$/;
const COMPACT_TIMESTAMP = /^(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])(?:[01]\d|2[0-3])[0-5]\d[0-5]\d$/;

function valuesOf(text: string): number[] {
  return Array.from(text.replace(/[^0-9A-Z]/g, ""), (char) => char.charCodeAt(0) - 48);
}

export function isCardNumber(text: string): boolean {
  const digits = text.replace(/\D/g, "");
  if (!CARD_ISSUER.test(digits)) return false;
  let sum = 0;
  for (let at = 0; at < digits.length; at++) {
    const digit = digits.charCodeAt(at) - 48;
    sum += (digits.length - at) % 2 === 1 ? digit : digit * 2 - (digit > 4 ? 9 : 0);
  }
  return sum % 10 === 0;
}

/** Both Brazilian numbers end in two modulo-11 digits; they differ in where the weights start again. */
function hasMod11Digits(text: string, weights: number): boolean {
  const values = valuesOf(text);
  if (new Set(values).size === 1) return false;
  return [values.length - 2, values.length - 1].every((length) => {
    const sum = values
      .slice(0, length)
      .reduce((all, value, at) => all + value * (2 + ((length - 1 - at) % weights)), 0);
    return values[length] === (sum % 11 < 2 ? 0 : 11 - (sum % 11));
  });
}

export function isCpf(text: string): boolean {
  return hasMod11Digits(text, 10);
}

export function isCnpj(text: string): boolean {
  return !COMPACT_TIMESTAMP.test(text) && hasMod11Digits(text, 8);
}
