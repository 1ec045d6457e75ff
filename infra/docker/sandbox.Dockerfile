# A sandbox's image. Remit builds it and supplies the context: the worker as it needs one, and `remit admin image` for a
# cluster. Nothing is run, so the build needs no network and trusts no script.
ARG NODE=node:24-bookworm
ARG BASE=${NODE}

FROM ${NODE} AS node

FROM ${BASE}
COPY --from=node /usr/local/ /opt/node/
COPY harnesses/ /opt/remit/harnesses/
COPY --chown=1000:1000 areas/ /
COPY remit/ /
LABEL remit.image=sandbox
USER 1000:1000
