import { openReview } from "./open.ts";
import { getReview, listReviews } from "./read.ts";
import { signReview } from "./sign.ts";

export const reviewOperations = { listReviews, getReview, signReview, openReview };
