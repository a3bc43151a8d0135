/** What a script needs for `refuse_obstacles` and `report_obstacles`, with the component's own list of them. */
export const obstacleFiles = (component: string): string[] => [
  ...["runtime", "modules", "obstacles"].map((name) => `core/host/${name}.sh`),
  `${component}/host/obstacles.sh`,
];
