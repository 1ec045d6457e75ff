"use client";

import { useQuery } from "@tanstack/react-query";
import { Download, Menu } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useId, useState } from "react";
import { Button, DownloadLink } from "../../components/button.tsx";
import { Logo, Title } from "../../components/page.tsx";
import { Unloaded } from "../../components/states.tsx";
import { Notice } from "../../components/notice.tsx";
import { type OpenApi, operationsOf } from "../../lib/openapi.ts";
import { Contents } from "./contents.tsx";
import { Introduction } from "./introduction.tsx";
import { OperationView } from "./operation.tsx";

const DOCUMENT = "/api/v1/openapi.json";

async function readDocument(): Promise<OpenApi> {
  const response = await fetch(DOCUMENT);
  if (!response.ok) throw new Error("Remit is not ready. Its log says why.");
  return (await response.json()) as OpenApi;
}

/** Open to anyone, as the document that it shows is. */
export function ReferencePage(): ReactNode {
  const query = useQuery({ queryKey: ["openapi"], queryFn: readDocument, staleTime: "static" });
  const [wanted, contentsId] = [useSearchParams().get("operation"), useId()];
  const [choosing, setChoosing] = useState(false);
  const { data: document } = query;
  const operations = document ? operationsOf(document) : [];
  const current = operations.find(({ id }) => id === wanted);
  return (
    <div className="flex h-dvh flex-col">
      <header className="flex h-13 shrink-0 items-center gap-2 border-b bg-surface px-4 sm:px-6">
        <a href="#content" className="link sr-only focus:not-sr-only">
          Skip to the content
        </a>
        <Link href="/" prefetch={false} className="mr-auto">
          <Logo />
        </Link>
        <DownloadLink href={DOCUMENT} name="openapi.json">
          <Download aria-hidden /> OpenAPI
        </DownloadLink>
        <Button
          className="lg:hidden"
          aria-expanded={choosing}
          aria-controls={contentsId}
          onClick={() => setChoosing(!choosing)}
        >
          <Menu aria-hidden /> Routes
        </Button>
      </header>
      <div className="flex min-h-0 flex-1">
        <nav
          id={contentsId}
          aria-label="Routes"
          className={`flex w-full shrink-0 flex-col bg-surface lg:w-72 lg:border-r ${choosing ? "" : "max-lg:hidden"}`}
        >
          {document && (
            <Contents
              groups={document.tags.map(({ name }) => name)}
              operations={operations}
              current={current}
              onFollow={() => setChoosing(false)}
            />
          )}
        </nav>
        <main
          key={wanted}
          id="content"
          tabIndex={-1}
          className={`relative min-w-0 flex-1 overflow-y-auto outline-none ${choosing ? "max-lg:hidden" : ""}`}
        >
          <div className="max-w-6xl space-y-6 p-4 sm:p-6">
            {!document ? (
              <>
                <Title>API reference</Title>
                <h1 className="sr-only">API reference</h1>
                <Unloaded query={query} />
              </>
            ) : current ? (
              <OperationView operation={current} named={document.components.schemas} />
            ) : (
              <>
                {wanted && <Notice tone="wait">This version of Remit has no such route.</Notice>}
                <Introduction document={document} />
              </>
            )}
          </div>
        </main>
      </div>
    </div>
  );
}
