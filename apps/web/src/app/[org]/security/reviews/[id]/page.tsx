export { ReviewPage as default } from "../../../../../features/reviews/review-page.tsx";
