/* A loop for `perfdb annotate`: cc -O2 -S -o - dot.c | perfdb annotate - --core zen3 */
float dot(const float *left, const float *right, int count);

float dot(const float *left, const float *right, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += left[i] * right[i];
    return sum;
}
