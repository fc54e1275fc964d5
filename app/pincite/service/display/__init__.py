"""Results arranged for people. Both front ends and the exports share it, and none of it reaches the gate."""
