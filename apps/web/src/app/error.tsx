"use client";

export { CrashPage as default } from "../features/shell/fault-pages.tsx";
