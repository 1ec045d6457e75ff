import { expect, test } from "vitest";
import { hideIdentifiers, identifiersIn } from "../src/index.ts";

test.each([
  ["an e-mail address", "owner@example.com"],
  ["an e-mail address", "first.last+tag@mail.example.com"],
  ["an e-mail address", "own\u200ber\uff20example.com"],
  ["a phone number", "+1 415 555 0132"],
  ["a phone number", "+44 (0)20 7946 0958"],
  ["a phone number", "(415) 555-0132"],
  ["a phone number", "415\u2011555\u20110132"],
  ["a phone number", "(11) 91234-5678"],
  ["a phone number", "phone: 020 7946 0958"],
  ["a card number", ["4242", "4242", "4242", "4242"].join(" ")],
  ["a CPF", "529.982.247-25"],
  ["a CNPJ", "11.222.333/0001-81"],
  ["a social security number", "078-05-1120"],
  ["an IBAN", "GB82 WEST 1234 5698 7654 32"],
])("finds and hides %s: %s", (kind, value) => {
  const text = `Ask at ${value}, then go on.`;
  expect(identifiersIn(text)).toEqual([kind]);
  expect(hideIdentifiers({ text })).toEqual({ text: expect.stringMatching(/^Ask at \[REDACTED:\w+\], then go on\.$/) });
});

test.each([
  "Clone git@git.example.com:shop/api.git, or https://deploy@git.example.com/shop.git",
  "ssh -p 2222 deploy@build.example.com and scp deploy@build.example.com:/srv/app.log .",
  "Pin @types/node@24.1.0, vitest@3.0.0-beta.rc and actions/checkout@v4.1.x; logo@2x.png; getty@tty1.service",
  "redis://:${PASSWORD}@db.example.com and postgres://app@db.example.com/shop",
  "Commits come from noreply@example.com",
  "Version 1.0.0+20130313144700 was built at 2026-01-31T10:20:30+02:00, or 1767225600000",
  "10.200.300.4000 192.168.100.200 ports 3000-3999, lines 120-135, +1200 -300, +1700000000",
  "550e8400-e29b-41d4-a716-446655440000 and CVE-2024-123456 and sha256:0123456789abcdef0123",
  "The phone field holds 15 digits. Mobile 375 px.",
])("leaves ordinary engineering text alone: %s", (text) => {
  expect(identifiersIn(text)).toEqual([]);
  expect(hideIdentifiers(text)).toBe(text);
});
