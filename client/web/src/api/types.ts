export * from "../../generated/reprise/dashboard/v1/dashboard_pb.js";
export * from "../../generated/reprise/v1/query_pb.js";
export * from "../../generated/reprise/v1/run_pb.js";
export * from "../../generated/reprise/v1/sweep_pb.js";
export { RepriseService } from "../../generated/reprise/v1/service_pb.js";
