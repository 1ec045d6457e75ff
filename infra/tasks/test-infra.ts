console.log("There are no infrastructure tests: Remit has no code for Docker, Kubernetes, Vault or an object store.");
console.log("0 passed, 0 failed");
