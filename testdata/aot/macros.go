package main

type Limits struct{ INT32_MIN, M_ARG_COUNT, TP_HIDDEN, URL int }

func Clamp(m_results, SIZE_MAX, M_H, m_run int, limits Limits) (UINT8_WIDTH int) {
	return min(m_results, SIZE_MAX, M_H, m_run, limits.URL)
}
